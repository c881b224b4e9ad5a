"""A model that cannot be used is refused with its cause, and results say which one was."""

import json
import pickle
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import connote as cn
from tests.tiny_model import save_tiny_model


@pytest.fixture
def copied(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_without_the_extra_it_says_how_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(cn.ConnoteError, match=r'pip install "\.\[transformers\]"'):
        cn.read_transformer()


def test_naming_it_imports_no_torch():
    code = "import sys, connote; connote.read_transformer; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("status", "message"),
    [(None, "could not be downloaded.*Check the network"), (404, "no such model")],
)
def test_a_failed_download_names_its_cause(tiny_model, monkeypatch, status, message):
    def fail(*arguments, **options):
        error = OSError("no route")
        error.response = SimpleNamespace(status_code=status)
        raise error

    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    with pytest.raises(cn.ConnoteError, match=message):
        cn.read_transformer("someone/something")


def test_a_missing_folder_and_a_file(tiny_model):
    with pytest.raises(cn.ConnoteError, match="There is no folder"):
        cn.read_transformer(tiny_model / "absent")
    with pytest.raises(cn.ConnoteError, match="is a file, but a transformer is a folder"):
        cn.read_transformer(tiny_model / "config.json")
    with pytest.raises(cn.ConnoteError, match=r"has no config\.json"):
        cn.read_transformer(tiny_model.parent)


def test_only_safetensors_are_read(copied):
    (copied / "model.safetensors").rename(copied / "pytorch_model.bin")
    with pytest.raises(cn.ConnoteError, match=r"has no model\.safetensors"):
        cn.read_transformer(copied)


@pytest.mark.parametrize("kind", ["bert", "its-own"])
def test_a_models_own_code_is_never_run(copied, kind):
    (copied / "own.py").write_text(f"open({str(copied / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    edit_json(copied / "config.json", model_type=kind, auto_map=classes)
    if kind == "bert":
        assert cn.read_transformer(copied).layer == 2
    else:
        with pytest.raises(cn.ConnoteError, match="needs its own code"):
            cn.read_transformer(copied)
    assert not (copied / "ran").exists()


def test_a_tokenizer_without_offsets_or_none_at_all(copied):
    import transformers

    for path in copied.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(cn.ConnoteError, match="tokenizer"):
        cn.read_transformer(copied)
    transformers.ByT5Tokenizer().save_pretrained(copied)
    with pytest.raises(cn.ConnoteError, match="gives no character offsets"):
        cn.read_transformer(copied)


def test_damaged_or_missing_weights(copied):
    edit_json(copied / "config.json", num_hidden_layers=4)
    with pytest.raises(cn.ConnoteError, match="weights of model lack"):
        cn.read_transformer(copied)
    (copied / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(cn.ConnoteError, match="could not be loaded"):
        cn.read_transformer(copied)


@pytest.mark.parametrize(
    "option",
    [{"layer": 4}, {"layer": 0}, {"markers": "<t>"}, {"precision": "half"}, {"sample": 5}],
)
def test_bad_options_are_named(tiny_model, option):
    with pytest.raises(cn.ConnoteError, match=f"^{next(iter(option))} is"):
        cn.read_transformer(tiny_model, **option)


def test_a_model_of_another_script_is_noticed(tiny_model):
    corpus = cn.Corpus.from_frame({"text": ["Мы снизим налог на доходы."]})
    with pytest.warns(cn.ConnoteWarning, match="does not know 83% of this text's word pieces"):
        cn.read_transformer(tiny_model).embed(corpus, "налог")


def test_a_folders_revision_follows_its_weights(tiny_model, copied, toy):
    first, second = cn.read_transformer(tiny_model), cn.read_transformer(copied)
    assert (first.name, first.revision) == ("tiny", second.revision)
    sent = pickle.loads(pickle.dumps(first))
    np.testing.assert_array_equal(*(each.embed(toy.corpus, "tax").matrix for each in (first, sent)))
    assert cn.read_transformer(save_tiny_model(copied, seed=1)).revision != first.revision
    with pytest.raises(cn.ConnoteError, match="moved or changed"):
        second.embed(toy.corpus, "tax")
