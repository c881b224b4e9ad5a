"""The package as users get it: from a git URL, through a wheel, run from elsewhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_installed_from_git_it_runs_the_demo(tmp_path):
    source, target, elsewhere = tmp_path / "source", tmp_path / "target", tmp_path / "elsewhere"
    shutil.copytree(ROOT / "src", source / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "All", "--no-gpg-sign"]):
        subprocess.run(["git", *step], cwd=source, check=True)
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--target", target]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", *offline, f"git+{source.as_uri()}"],
        check=True,
    )
    assert (target / "connote" / "py.typed").is_file()

    elsewhere.mkdir()
    code = "import connote.cli.main as cli; print(cli.__file__); cli.main(['demo'])"
    environment = os.environ | {"PYTHONPATH": str(target)}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=elsewhere, env=environment, text=True
    )
    assert printed.startswith(str(target))
    assert "party[T.Republican]" in printed
    assert len(list(elsewhere.glob("*.html"))) == 1
