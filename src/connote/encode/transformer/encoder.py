"""Read a pretrained transformer, to use wherever an ALC can be."""

import os
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from connote.encode.encoder import Encoder
from connote.encode.transformer.embedder import TransformerEmbedder
from connote.encode.transformer.loading import load_config, load_tokenizer, locate
from connote.encode.transformer.model import Model
from connote.encode.transformer.network import Network, has_bfloat16, running
from connote.errors import ConnoteError, check_choice, check_count
from connote.model.embedder import MAX_WINDOW, EmbedOptions
from connote.text.corpus import Corpus
from connote.vectors.vectors import Vectors
from connote.words.lookup import Vocabulary, Words

Precision = Literal["auto", "full"]

# docs/benchmarks/transformers.md has the measurements behind these models, and the default layer.
_DEFAULTS = {
    "english": "FacebookAI/roberta-base",
    "multilingual": "FacebookAI/xlm-roberta-base",
}
_XL_LEXEME_MARKERS = ("<t>", "</t>")
_MOST_PIECES = 512
_NARROWEST_FOR_BFLOAT16 = 256  # a narrower model gains nothing by it


class Transformer(Encoder):
    """A pretrained model that gives each use a vector. `read_transformer` makes one.

    In `embed`, `window` bounds long sentences, `transform=False` gives raw states, and
    `keep_target` changes nothing, since the model always reads the use itself.

    Attributes:
        name: The model's name on the Hugging Face Hub, or its folder's name.
        revision: Its commit on the Hub or, for a folder, a checksum of its weights.
        layer: The layer whose states are used, counting from 1.
        window: Words read on each side of a use in a long sentence.
    """

    def __init__(self, model: Model, window: int) -> None:
        source = model.network.source
        self.name, self.revision, self.layer = source.name, source.revision, model.network.layer
        self.window, self._model = window, model

    def __repr__(self) -> str:
        return (
            f"<Transformer: {self.name} at {self.revision.removeprefix('sha256:')[:7]}, layer "
            f"{self.layer} of {self._model.depth}, {self._model.dim} dimensions>"
        )

    def word_vectors(self, corpus: Corpus, words: Words | None = None) -> Vectors:
        """Vectors for a corpus's commoner words, in the space of its uses, as in `uses.vectors`.

        Each is the mean of a sample of the word's uses.

        Args:
            corpus: The text.
            words: Rarer words to add, such as the poles of an axis.
        """
        embedder = self._embedder(corpus)
        assert isinstance(embedder, TransformerEmbedder)
        if words is None:
            return embedder.vectors
        in_use = [corpus.words[word] for word in np.flatnonzero(corpus.counts).tolist()]
        known = Vocabulary(in_use, normalize=corpus.normalize).known(words, lack="a use")
        return embedder.vectors_with(np.array([corpus.index[word] for word in known]))

    def _bind(self, corpus: Corpus, options: EmbedOptions) -> TransformerEmbedder:
        return TransformerEmbedder(corpus, options, self._model)


def read_transformer(
    name_or_folder: str | os.PathLike[str] = "english",
    *,
    revision: str | None = None,
    layer: int | None = None,
    window: int = 20,
    markers: Sequence[str] | None = None,
    sample: int = 100_000,
    max_uses: int = 100,
    seed: int = 0,
    precision: Precision = "auto",
    client: Any = None,
) -> Transformer:
    """Open a pretrained transformer, which is accepted wherever an ALC is.

    It needs the extra `transformers`, and runs on a GPU if PyTorch finds one. Only safetensors
    weights are read, and no code from the model's repository is run.

    Args:
        name_or_folder: "english", "multilingual", a name on the Hugging Face Hub, which is
            downloaded once, or a folder that `save_pretrained` wrote.
        revision: A branch, tag or commit on the Hub; by default the latest.
        layer: Whose states to use, counting from 1. By default five sixths of the way up, as
            10 of 12, where senses lie furthest apart; with markers, the last.
        window: A use is read in its sentence. In one of over `2 * window + 1` words, only this
            many on each side are read.
        markers: For a model tuned on words in context, the two marks that it expects around the
            target. A use's vector is then the mean state of its whole passage. XL-LEXEME's
            `("<t>", "</t>")` are used unasked if the model's tokenizer has them.
        sample: How many words of running text give the background and the word vectors.
        max_uses: How many uses of each word are encoded when many words are compared, as in a
            scan or a percentile. Regressions and readings take all of a target's uses.
        seed: Fixes those samples.
        precision: "auto" multiplies in bfloat16 where the hardware can, which is about twice as
            fast; "full" keeps to float32.
        client: A `distributed.Client` to encode on. Each worker loads the model for itself.
    """
    check_count("window", window, maximum=MAX_WINDOW)
    check_count("sample", sample, minimum=1_000)
    check_count("max_uses", max_uses, minimum=10)
    check_count("seed", seed, minimum=0)
    check_choice("precision", precision, Precision)
    if isinstance(name_or_folder, str):
        name_or_folder = _DEFAULTS.get(name_or_folder.strip().lower(), name_or_folder)
    source, folder = locate(name_or_folder, revision)
    config, tokenizer = load_config(folder, source.name), load_tokenizer(folder, source.name)
    depth, dim = getattr(config, "num_hidden_layers", None), getattr(config, "hidden_size", None)
    if not depth or not dim:
        raise ConnoteError(f"{source.name} is not one stack of layers. Use a model of BERT's kind.")
    marks = _checked_markers(markers, tokenizer)
    if layer is None:
        layer = depth if marks else max(1, int(depth * 5 / 6))
    check_count("layer", layer, maximum=depth)

    bfloat16 = precision == "auto" and dim >= _NARROWEST_FOR_BFLOAT16 and has_bfloat16()
    network = Network(source, int(layer), bfloat16)
    if client is None:
        running(network)  # a model that cannot be run is refused now
    # RoBERTa's kind keeps two of its positions for padding.
    positions = getattr(config, "max_position_embeddings", None) or _MOST_PIECES + 2
    max_pieces = int(min(_MOST_PIECES, positions - 2, tokenizer.model_max_length))
    sizes = int(sample), int(max_uses), int(seed)
    return Transformer(Model(network, depth, dim, max_pieces, marks, *sizes, client), int(window))


def _checked_markers(markers: Any, tokenizer: Any) -> tuple[str, str] | None:
    if markers is None:
        has_them = set(_XL_LEXEME_MARKERS) <= set(tokenizer.get_added_vocab())
        return _XL_LEXEME_MARKERS if has_them else None
    is_pair = isinstance(markers, list | tuple) and len(markers) == 2
    if not is_pair or not all(isinstance(mark, str) and mark.strip() for mark in markers):
        raise ConnoteError(f'markers is {markers!r}, but must be two marks, as in ("<t>", "</t>").')
    return markers[0], markers[1]
