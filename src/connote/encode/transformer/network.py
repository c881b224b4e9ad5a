"""Run a model up to one layer, and average its states over runs of word pieces."""

import contextlib
import platform
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from connote.encode.transformer.loading import Source, load_model
from connote.errors import ConnoteError, import_extra
from connote.runtime.parallel import thread_count
from connote.stats.sums import group_sums

_LOADING = threading.Lock()


@dataclass(frozen=True)
class Network:
    """Which model to run, and how. It is small, so a Dask worker gets this and loads the model."""

    source: Source
    layer: int
    bfloat16: bool


class Batch(NamedTuple):
    """Padded piece ids, one passage a row. Vector i is the mean of `ids.flat[first[i]:stop[i]]`."""

    ids: np.ndarray
    lengths: np.ndarray
    first: np.ndarray
    stop: np.ndarray


def pooled_states(batch: Batch, network: Network) -> np.ndarray:
    with _LOADING:
        model = running(network)
    states = model.states(batch.ids, batch.lengths).reshape(batch.ids.size, -1)
    lengths = batch.stop - batch.first
    vector = np.repeat(np.arange(len(lengths)), lengths)
    pieces = np.arange(len(vector)) + (batch.stop - lengths.cumsum())[vector]
    return group_sums(1 / lengths[vector], states[pieces], vector, len(lengths)).astype(np.float32)


def limit_threads(threads: int | None) -> None:
    """For the whole process, since PyTorch has no narrower setting."""
    if threads is not None:
        import_extra("torch", "transformers").set_num_threads(thread_count(threads))


def best_device() -> str:
    torch = import_extra("torch", "transformers")
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Whether the hardware multiplies it. Emulated, it is slower than float32."""
    torch, device = import_extra("torch", "transformers"), best_device()
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return device == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


class _Reached(Exception):
    """Carries the input of a layer out of the model, so that the later layers do not run."""


class _Running:
    """A loaded model."""

    def __init__(self, network: Network) -> None:
        self._torch = import_extra("torch", "transformers")
        self._layer, self._device, self._bfloat16 = network.layer, "cpu", False
        self._model = load_model(network.source.folder(), network.source.name)
        try:
            self._stop_early()
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
            raise ConnoteError(
                f"{network.source.name} gives no hidden state for each piece of a text ({error}). "
                "Use a model of BERT's kind."
            ) from error
        self._device, self._bfloat16 = best_device(), network.bfloat16
        is_x86 = self._device == "cpu" and platform.machine().lower() in ("x86_64", "amd64")
        for module in self._model.modules():
            if type(module) is not self._torch.nn.Linear:
                continue
            if network.bfloat16:
                # Only the products lose precision. The sums that run through the layers keep it.
                module.to(self._torch.bfloat16)
            elif is_x86 and self._torch.backends.mkldnn.is_available():
                self._multiply_with_onednn(module)
        self._model.to(self._device)

    def states(self, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Passages by pieces by dimensions."""
        torch = self._torch
        mask = (np.arange(ids.shape[1]) < lengths[:, None]).astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask}
        tensors = {name: torch.from_numpy(array).to(self._device) for name, array in inputs.items()}
        precision: Any = contextlib.nullcontext()
        if self._bfloat16:
            precision = torch.autocast(self._device, torch.bfloat16)
        with torch.inference_mode(), precision:
            try:
                output = self._model(**tensors, output_hidden_states=True)
                states = output.hidden_states[self._layer]
            except _Reached as reached:
                [states] = reached.args
        return states.float().cpu().numpy()

    def _multiply_with_onednn(self, layer: Any) -> None:
        """PyTorch's default for float32, MKL, leaves much of an AMD processor idle."""
        linear = self._torch.nn.functional.linear
        own = [part.detach().to_mkldnn() for part in (layer.weight, layer.bias) if part is not None]
        layer.forward = lambda given: linear(given.to_mkldnn(), *own).to_dense()

    def _stop_early(self) -> None:
        """Leave out the later layers, if this kind of model gives the same states without them."""
        probe = np.array([[5, 6, 7], [7, 6, 5]]), np.array([3, 3])
        expected = self.states(*probe)
        if expected.shape[:2] != probe[0].shape:
            raise ValueError("it shortens or pads its input")
        depth = self._model.config.num_hidden_layers
        stacks = [
            module
            for module in self._model.modules()
            if isinstance(module, self._torch.nn.ModuleList) and len(module) == depth
        ]
        if not stacks or self._layer == depth:
            return
        hook = stacks[0][self._layer].register_forward_pre_hook(_leave, with_kwargs=True)
        found = self.states(*probe)
        if found.shape == expected.shape and np.allclose(found, expected, atol=1e-4):
            del stacks[0][self._layer + 1 :]
        else:
            hook.remove()


def _leave(module: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    raise _Reached([*arguments, *keywords.values()][0])


@lru_cache(maxsize=2)
def running(network: Network) -> _Running:
    return _Running(network)
