"""What only a new process can show: other processors, the cache of kernels, and Ctrl-C."""

import os
import platform
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import connote as cn
from tests.train.texts import topical, train

ROOT = Path(__file__).parents[2]
ALGORITHMS = ("skipgram", "cbow", "glove")
TRAIN = f"""
import sys
from numba.core.event import install_recorder
from tests.train.texts import cn, topical, train

with install_recorder("numba:run_pass") as passes:
    for algorithm in {ALGORITHMS}:
        train(algorithm, topical(), threads=3).save(f"{{sys.argv[1]}}/{{algorithm}}.connote")
print(len(passes.buffer), cn.__file__)
"""


def python(*arguments, **variables):
    command, environment = [sys.executable, *map(str, arguments)], os.environ | variables
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_new_process_compiles_nothing_and_gives_the_same_vectors(tmp_path):
    here = [train(algorithm, topical(), threads=1) for algorithm in ALGORITHMS]
    compiler_passes, _ = python("-c", TRAIN, tmp_path, PYTHONHASHSEED="7").split(maxsplit=1)
    assert compiler_passes == "0"
    for algorithm, vectors in zip(ALGORITHMS, here, strict=True):
        assert (cn.read_vectors(tmp_path / f"{algorithm}.connote").matrix == vectors.matrix).all()


def test_an_install_that_can_cache_nowhere_works(tmp_path):
    package = tmp_path / "site" / "connote"
    shutil.copytree(Path(cn.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in each cache folder's place stops even root, whom permissions would not.
    for module in list(package.rglob("__init__.py")):
        (module.parent / "__pycache__").touch()
    blocked = str(package / "__pycache__")
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), blocked)
    code = TRAIN.replace(str(ALGORITHMS), "['glove']")
    assert str(package) in python("-c", code, tmp_path, PYTHONPATH=str(package.parent), **places)
    assert (
        cn.read_vectors(tmp_path / "glove.connote").matrix == train("glove", topical()).matrix
    ).all()


@pytest.mark.parametrize(("name", "features"), [("generic", ""), ("haswell", "+avx,+avx2,+fma")])
def test_kernels_compiled_for_narrower_processors(name, features):
    from llvmlite.binding import get_host_cpu_features

    if features and not (platform.machine() == "x86_64" and get_host_cpu_features().get("avx2")):
        pytest.skip("this processor cannot run AVX2")
    kernels = Path(__file__).with_name("test_kernels.py")
    options = ("-q", "-p", "no:cacheprovider")
    output = python(
        "-m", "pytest", kernels, *options, NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES=features
    )
    assert " passed" in output


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    "call",
    [
        "train('skipgram', corpus, **endless)",
        "train('cbow', corpus, **endless)",
        "train('glove', corpus, tolerance=0, **endless)",
        "cn.train_replicates(corpus, **endless)",
    ],
)
def test_ctrl_c_is_prompt(call):
    code = f"""
import signal
from tests.train.texts import cn, topical, train

signal.signal(signal.SIGINT, signal.default_int_handler)
corpus, endless = topical(), dict(epochs=1, threads=2)
{call}
endless.update(epochs=100_000)
try:
    print(flush=True)
    {call}
except KeyboardInterrupt:
    print("stopped", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(0.3)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=10)[0].strip() == b"stopped"
        finally:
            child.kill()
