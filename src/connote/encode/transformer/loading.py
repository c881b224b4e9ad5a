"""Find a model's files and load them: safetensors only, and none of the model's own code."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connote.errors import ConnoteError, import_extra, listing

_EXTRA = "transformers"
_FILES = ["model.safetensors", "model-*.safetensors", "*.json", "*.txt", "*.model"]
_LOCAL_AND_SAFE = {"local_files_only": True, "trust_remote_code": False}
_OTHER_MODELS = 'Use "english", "multilingual", or another model of BERT\'s kind.'


@dataclass(frozen=True)
class Source:
    """One version of a model.

    Attributes:
        place: Its name on the Hugging Face Hub, or its folder's absolute path.
        revision: Its commit on the Hub or, for a folder, a checksum of its weights.
    """

    place: str
    revision: str
    is_folder: bool

    @property
    def name(self) -> str:
        """What results call it. They may be published, so it is never a path."""
        return Path(self.place).name if self.is_folder else self.place

    def folder(self) -> Path:
        """Where its files are on this machine, which may not be the one that first read it."""
        if not self.is_folder:
            return _download(self.place, self.revision)
        if not Path(self.place).is_dir() or _checksum(Path(self.place)) != self.revision:
            raise ConnoteError(
                f"The model that was in {self.place} has been moved or changed, and another "
                "would give other vectors. Put it back, or read the model and embed again."
            )
        return Path(self.place)


def locate(name_or_folder: object, revision: str | None) -> tuple[Source, Path]:
    """A model, downloaded if need be, and the folder of its files."""
    if not isinstance(name_or_folder, str | os.PathLike) or not str(name_or_folder).strip():
        raise ConnoteError(f"The model must be a name or a folder, not {name_or_folder!r}.")
    for module in ("torch", "transformers"):  # before a long download
        import_extra(module, _EXTRA)
    name, path = str(name_or_folder).strip(), Path(name_or_folder).expanduser()
    if path.is_dir():
        if revision is not None:
            raise ConnoteError(f"revision is for models on the Hub, but {name} is a folder.")
        _check_files(path, name)
        return Source(str(path.resolve()), _checksum(path), True), path
    if path.is_file():
        raise ConnoteError(
            f"{name} is a file, but a transformer is a folder that holds config.json and "
            "model.safetensors. Name that folder; for word vectors, use read_vectors or --vectors."
        )
    name = name.removeprefix("https://huggingface.co/").rstrip("/")
    folder = _download(name, revision)
    _check_files(folder, name)
    return Source(name, folder.name, False), folder


def _download(name: str, revision: str | None) -> Path:
    hub = import_extra("huggingface_hub", _EXTRA)
    errors = import_extra("huggingface_hub.errors", _EXTRA)
    spelling = f"Check the name, and that you may use the model (hf auth login). {_OTHER_MODELS}"
    try:
        with _quietly():
            return Path(
                hub.snapshot_download(
                    name, revision=revision, allow_patterns=_FILES, ignore_patterns=["*/*"]
                )
            )
    except errors.HFValidationError as error:
        raise ConnoteError(
            f"There is no folder {name!r}, and that is not a name on the Hugging Face Hub, which "
            "looks like 'google-bert/bert-base-uncased'."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise ConnoteError(f"The model {name!r} has no revision {revision!r}.") from error
    except Exception as error:  # the Hub's client lets its HTTP library's errors through
        responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
        if any(getattr(response, "status_code", 0) in (401, 403, 404) for response in responses):
            raise ConnoteError(
                f"There is no folder {name!r}, and the Hugging Face Hub has no such model or "
                f"refuses it. {spelling}"
            ) from error
        raise ConnoteError(
            f"The model {name!r} is not on this computer, and could not be downloaded from the "
            f"Hugging Face Hub ({_first_line(error)}). Check the network, or copy the model's "
            "folder from another computer and name that."
        ) from error


def _weights(folder: Path) -> list[Path]:
    return sorted(folder.glob("model*.safetensors"))


def _check_files(folder: Path, name: str) -> None:
    if not (folder / "config.json").is_file():
        raise ConnoteError(
            f"{name} has no config.json, so it is not a transformer. Name the folder that "
            "save_pretrained wrote, or a model on the Hugging Face Hub."
        )
    if not _weights(folder):
        raise ConnoteError(
            f"{name} has no model.safetensors. Other formats can run code when opened, so they "
            "are not read. Name a revision that has one or, if you trust the model, load it "
            "with transformers and write it to a folder with save_pretrained."
        )


def _checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in _weights(folder):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return f"sha256:{digest.hexdigest()}"


def load_config(folder: Path, name: str) -> Any:
    with _loading(name) as transformers:
        return transformers.AutoConfig.from_pretrained(folder, **_LOCAL_AND_SAFE)


def load_tokenizer(folder: Path, name: str) -> Any:
    with _loading(name) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL_AND_SAFE)
    if not getattr(tokenizer, "is_fast", False):
        raise ConnoteError(
            f"The tokenizer of {name} gives no character offsets, so a word's pieces cannot be "
            f"found. It needs a fast one (tokenizer.json). {_OTHER_MODELS}"
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers made up an empty one
        raise ConnoteError(f"{name} has no tokenizer. Save that in the model's folder too.")
    return tokenizer


def load_model(folder: Path, name: str) -> Any:
    """The part of the model that reads, in float32."""
    torch = import_extra("torch", _EXTRA)
    with _loading(name) as transformers:
        model, report = transformers.AutoModel.from_pretrained(
            folder,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
            **_LOCAL_AND_SAFE,
        )
    # transformers fills missing weights with random numbers. These two parts are never run.
    missing = [key for key in report["missing_keys"] if not key.startswith(("pooler", "decoder"))]
    if missing:
        raise ConnoteError(
            f"The weights of {name} lack {listing(sorted(missing), 2)}, which its config.json "
            "calls for. Save or download it again."
        )
    return (model.get_encoder() if model.config.is_encoder_decoder else model).eval()


@contextmanager
def _loading(name: str) -> Iterator[Any]:
    try:
        with _quietly() as transformers:
            yield transformers
    except (ConnoteError, MemoryError):
        raise
    except Exception as error:  # each of the libraries beneath has errors of its own
        if "trust_remote_code" in str(error):
            raise ConnoteError(
                f"{name} needs its own code to be run, which connote never does. {_OTHER_MODELS}"
            ) from error
        raise ConnoteError(
            f"{name} could not be loaded as a model of text ({_first_line(error)}). If its files "
            f"are damaged, download it again. Otherwise: {_OTHER_MODELS}"
        ) from error


@contextmanager
def _quietly() -> Iterator[Any]:
    """transformers would list every unused weight, such as those that predict masked words."""
    transformers = import_extra("transformers", _EXTRA)
    logging = transformers.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if has_bars and not os.isatty(2):
        logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def _first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(".")
