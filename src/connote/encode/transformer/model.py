"""A transformer with all of its settings, which gives raw vectors for windows of a corpus."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import islice, tee
from typing import Any

import numpy as np

from connote.encode.transformer.loading import Source, load_tokenizer
from connote.encode.transformer.network import Batch, Network, pooled_states
from connote.encode.transformer.passages import Passage, passages
from connote.encode.transformer.pieces import Splitter
from connote.model.embedder import Windows
from connote.runtime.parallel import run_jobs
from connote.text.corpus import Corpus

_PASSAGES_SORTED_TOGETHER = 4_096


@dataclass(frozen=True)
class Model:
    """Nothing is loaded until it is needed, so saved uses open without PyTorch.

    Attributes:
        depth: How many layers it has.
        max_pieces: The longest passage that it reads.
        markers, sample, max_uses, seed, client: As for `read_transformer`.
    """

    network: Network
    depth: int
    dim: int
    max_pieces: int
    markers: tuple[str, str] | None
    sample: int
    max_uses: int
    seed: int
    client: Any = field(default=None, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return {**{k: v for k, v in vars(self).items() if k != "splitter"}, "client": None}

    @property
    def settings(self) -> dict[str, Any]:
        """As plain JSON data."""
        return asdict(replace(self, client=None))

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Model":
        network = settings["network"] | {"source": Source(**settings["network"]["source"])}
        markers = settings["markers"] and tuple(settings["markers"])
        return replace(cls(**settings), network=Network(**network), markers=markers)

    @cached_property
    def splitter(self) -> Splitter:
        source = self.network.source
        return Splitter(load_tokenizer(source.folder(), source.name), self.max_pieces, self.markers)

    def encode(
        self, corpus: Corpus, windows: Windows, client: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A batch at a time: the numbers of some windows, and their uses' vectors."""
        numbered, sent = tee(self._batches(passages(corpus, windows)))
        jobs = (batch for _, batch in sent)
        client = self.client if client is None else client
        # PyTorch spreads each batch over the cores by itself.
        results = run_jobs(pooled_states, jobs, self.network, threads=1, client=client)
        for vectors, (rows, _) in zip(results, numbered, strict=True):
            yield rows, vectors

    def _batches(self, stream: Iterator[Passage]) -> Iterator[tuple[np.ndarray, Batch]]:
        while some := list(islice(stream, _PASSAGES_SORTED_TOGETHER)):
            yield from self.splitter.batches(list(self.splitter.rows(some)))
