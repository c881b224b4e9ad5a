"""What every encoder does: give each use of a target a vector."""

from abc import ABC, abstractmethod
from functools import cached_property

from connote.errors import check_type
from connote.model.clusters import Cluster
from connote.model.embedder import Embedder, EmbedOptions, Identity
from connote.model.uses import Uses, embed_uses
from connote.text.corpus import Corpus, check_corpus
from connote.text.patterns import Pattern


class Encoder(ABC):
    """A way to embed uses, such as an `ALC`. A subclass supplies `window` and `_bind`."""

    window: int

    def embed(
        self,
        corpus: Corpus,
        pattern: Pattern,
        window: int | None = None,
        *,
        cluster: Cluster = None,
        background: Corpus | None = None,
        full_windows: bool = False,
        keep_target: bool = False,
        transform: bool = True,
    ) -> Uses:
        """One vector for each use of a target.

        Args:
            corpus: The text.
            pattern: A word, phrase, glob, compiled regex or list of these; "." embeds documents.
            window: Positions on each side that count as context; by default, the encoder's own.
            cluster: The column that groups dependent documents, if not the corpus's own.
            background: Other text to stand for the language at large, as for `regress`.
            full_windows: Keep only uses with `window` words on both sides.
            keep_target: Count the use itself as part of its context.
            transform: False gives plain averages of the context's vectors.

        Example:
            >>> alc.embed(corpus, ["tax", "taxes"]).by("party").neighbors(5)
        """
        embedder = self._embedder(corpus, window, full_windows, keep_target, transform)
        return embed_uses(embedder, pattern, cluster)._with_background(background)

    def _embedder(
        self,
        corpus: Corpus,
        window: int | None = None,
        full_windows: bool = False,
        keep_target: bool = False,
        transform: bool = True,
    ) -> Embedder:
        check_corpus(corpus)
        window = self.window if window is None else window
        embedder = self._bind(corpus, EmbedOptions(window, full_windows, keep_target, transform))
        embedder.identity = self._identity
        return embedder

    @cached_property
    def _identity(self) -> Identity:
        return Identity()

    @abstractmethod
    def _bind(self, corpus: Corpus, options: EmbedOptions) -> Embedder:
        """This encoder, ready for a corpus."""


def check_encoder(alc: object) -> None:
    hint = "Make one with fit_alc(corpus, vectors), read_alc or read_transformer."
    check_type("alc", alc, Encoder, hint)
