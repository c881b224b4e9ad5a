"""Word vectors, and the ways to search, reshape and save them."""

import math
import numbers
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from connote.errors import ConnoteError, check_choice, check_count, check_type, import_extra
from connote.files.archive import Archive, save_archive
from connote.files.atomic import PathLike, as_path
from connote.vectors.formats.writing import Format, chosen_format, write_rows
from connote.vectors.frames import frame_of, frame_rows
from connote.vectors.queries import Queries, resolve, resolve_labelled
from connote.vectors.search import nearest, neighbor_columns
from connote.vectors.space import ROUNDING, Space, basis_of, required_rows, unit_rows
from connote.words.lookup import Words, strings

if TYPE_CHECKING:
    import pandas as pd

Measure = Literal["cosine", "euclidean"]
MAX_CELLS = 50_000_000
_VALUES_AT_ONCE = 1 << 20


class Vectors(Space):
    """Word vectors, from `read_vectors` or training. Each operation returns new ones.

    A query is a word, arithmetic such as `"king - man + woman"`, a vector or an axis. A word list
    is anything that `known` takes.

    Attributes:
        words: The words, by row.
        matrix: Read-only float32, words by dimensions.
        norms: The length of each row.
        info: Plain JSON data on where they came from, such as training settings.
        state: Further arrays, one row a word, that training can resume from.

    Example:
        >>> vectors.neighbors(["freedom", "army - land + sea"], n=5)
        >>> vectors.similarity("war", ["peace", "battl*"])
    """

    def neighbors(
        self,
        query: Any,
        n: int = 10,
        *,
        candidates: Words | None = None,
        keep_query: bool = False,
        normalize: bool = True,
    ) -> "pd.DataFrame":
        """The nearest words by cosine: `query, rank, word, estimate`.

        Args:
            query: A word, arithmetic such as `"king - man + woman"`, a vector or an axis; or
                several of these, as a list, a word list, a matrix, or a dict that names them.
            n: How many words for each query.
            candidates: Search among this word list only.
            keep_query: Let the query's own words be neighbours.
            normalize: Scale each word's vector to length 1 before any arithmetic.
        """
        return self._neighbors(resolve(self, query, normalize), n, candidates, keep_query)

    def analogy(
        self, a: str, b: str, c: str, n: int = 10, *, candidates: Words | None = None
    ) -> "pd.DataFrame":
        """The word `a` is to `b` as `c` is to what? The `neighbors` of `b - a + c`.

        Args:
            n: How many answers.
            candidates: Search among this word list only.
        """
        a, b, c = map(self._vocabulary.spelling, strings([a, b, c], "An analogy"))
        rows = required_rows(self, [a, b, c])
        point = resolve(self, np.array([-1, 1, 1]) @ unit_rows(self, rows)).matrix
        query = Queries([f"{b} - {a} + {c}"], point, [rows.tolist()])
        return self._neighbors(query, n, candidates, keep_query=False)

    def similarity(
        self, query: Any, words: Any = None, *, measure: Measure = "cosine"
    ) -> "pd.DataFrame":
        """Each query against each of `words`: `query, word, estimate`.

        Args:
            query: Anything that `neighbors` takes.
            words: The same; by default, the queries themselves.
            measure: "cosine", or the "euclidean" distance between vectors as stored.
        """
        import pandas as pd

        check_choice("measure", measure, Measure)
        left = resolve(self, query, normalize=measure == "cosine")
        right = left if words is None else resolve(self, words, normalize=measure == "cosine")
        n_left, n_right = len(left.labels), len(right.labels)
        if n_left * n_right > MAX_CELLS:
            raise ConnoteError(
                f"A table of {n_left:,} by {n_right:,} words would pass the limit of "
                f"{MAX_CELLS:,} rows. Compare fewer words, or use neighbors for the closest ones."
            )
        if measure == "cosine":
            values = (left.unit() @ right.unit().T).clip(-1, 1)
        else:
            from scipy.spatial.distance import cdist

            values = cdist(left.matrix, right.matrix)
        query_labels = pd.Index(left.labels).repeat(n_right)
        word_labels = pd.Index(right.labels).take(np.tile(np.arange(n_right), n_left))
        columns = {"query": query_labels, "word": word_labels, "estimate": values.ravel()}
        return pd.DataFrame(columns, copy=False)

    def vector(self, query: str, *, normalize: bool = True) -> np.ndarray:
        """The vector that a `query` comes to, with each word at length 1 if `normalize`."""
        return resolve_labelled(self, [(str(query), query)], normalize).matrix[0]

    def mean(self, words: Words, *, normalize: bool = True) -> np.ndarray:
        """The mean vector of a list of `words`, each first scaled to length 1 if `normalize`."""
        rows = self.rows(self.known(words))
        matrix = unit_rows(self, rows) if normalize else self.matrix[rows]
        return matrix.mean(axis=0, dtype=np.float64)

    def expand(
        self, seeds: Words, n: int = 20, *, rounds: int = 1, candidates: Words | None = None
    ) -> "pd.DataFrame":
        """Grow a word list: `round, word, estimate`, the cosine with the mean of the seeds.

        Args:
            seeds: The words to start from. They are round 0.
            n: How many words to add in all.
            rounds: Add them in this many steps, each nearest the mean of the list so far.
            candidates: Add only words from this list.
        """
        check_count("n", n)
        check_count("rounds", rounds, maximum=n)
        rows, pool = self.rows(self.known(seeds, "seeds")), self._pool(candidates)
        centre = resolve(self, unit_rows(self, rows).mean(axis=0)).unit()[0]
        joined_in = [0] * len(rows)
        for number in range(1, rounds + 1):
            share = n // rounds + int(number <= n % rounds)
            found, _ = nearest(self, unit_rows(self, rows).mean(axis=0), share + len(rows), pool)
            new = found[~np.isin(found, rows)][:share]
            rows = np.concatenate([rows, new])
            joined_in += [number] * len(new)
        words = [self.words[row] for row in rows]
        cosines = unit_rows(self, rows) @ centre
        return frame_of(round=np.array(joined_in), word=words, estimate=cosines)

    def subset(self, words: Words | None = None, *, n: int | None = None) -> "Vectors":
        """The vectors of a list of `words`, in its order, or else of the first `n`."""
        if (words is None) == (n is None):
            raise ConnoteError("Give either words, or n for the first n words.")
        if words is None:
            check_count("n", n)
        kept = self.words[:n] if words is None else self.known(words)
        rows = self.rows(kept)
        state = {name: array[rows] for name, array in self.state.items()}
        return Vectors(kept, self.matrix[rows], info=self.info, state=state, copy=False)

    def normalize(self) -> "Vectors":
        """Scale every vector to length 1."""
        matrix = self.matrix / np.where(self.norms > 0, self.norms, 1)[:, None]
        return self._changed(matrix, "normalize")

    def project(self, directions: Any) -> "Vectors":
        """Keep only each vector's part in the span of `directions`: one query, or several."""
        basis, label = self._span(directions)
        return self._mapped(lambda rows: rows @ basis.T @ basis, f"project {label}")

    def reject(self, directions: Any) -> "Vectors":
        """Remove each vector's part in the span of `directions`: one query, or several."""
        return self.stretch(directions, 0)

    def stretch(self, directions: Any, factor: float) -> "Vectors":
        """Multiply by `factor` each vector's part in the span of `directions`, as in `project`."""
        if not isinstance(factor, numbers.Real) or not math.isfinite(factor):
            raise ConnoteError(f"factor is {factor!r}, but must be a number, such as 2.")
        basis, label = self._span(directions)
        step = f"stretch {label} by {factor}" if factor else f"reject {label}"
        return self._mapped(lambda rows: rows + (factor - 1) * (rows @ basis.T) @ basis, step)

    def remove_components(self, n: int | None = None) -> "Vectors":
        """Subtract the mean and the top `n` principal components: by default, 1 in 100."""
        n = max(1, round(self.dim / 100)) if n is None else n
        check_count("n", n, minimum=0, maximum=self.dim - 1)
        mean = self.matrix.mean(axis=0, dtype=np.float64)
        scatter = np.zeros((self.dim, self.dim))
        for block in self._blocks():
            centred = self.matrix[block] - mean
            scatter += centred.T @ centred
        top = np.linalg.eigh(scatter).eigenvectors[:, self.dim - n :]
        step = f"remove {n} components"
        return self._mapped(lambda rows: rows - mean - (rows - mean) @ top @ top.T, step)

    def save(self, path: PathLike, *, format: Format | None = None) -> None:
        """Write a file that `read_vectors` reads back exactly.

        Args:
            path: The file. Add .gz, .bz2, .xz or .zip to compress the other tools' formats.
            format: By default "word2vec" text for .txt and .vec, word2vec's "binary" for .bin, and
                otherwise "connote", which alone keeps `info` and `state`. "glove" is text with no
                header.
        """
        format = chosen_format(path, format)
        if format == "connote":
            save_archive(as_path(path), "Vectors", vector_parts(self))
        else:
            write_rows(as_path(path), self.words, self.matrix, format)

    def to_frame(self) -> "pd.DataFrame":
        """A copy as a table: `word, V1, V2, ...`"""
        import pandas as pd

        names = [f"V{number + 1}" for number in range(self.dim)]
        table = pd.DataFrame(self.matrix, columns=names, copy=True)
        table.insert(0, "word", list(self.words))
        return table

    @classmethod
    def from_frame(cls, frame: Any) -> "Vectors":
        """A copy of a pandas or polars `frame` with words in one column, or in its index."""
        return cls(*frame_rows(frame))

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors."""
        keyed = import_extra("gensim.models", "gensim").KeyedVectors(self.dim)
        keyed.add_vectors(list(self.words), self.matrix)
        return keyed

    @classmethod
    def from_gensim(cls, model: Any) -> "Vectors":
        """A copy of the word vectors of `model`: gensim's KeyedVectors, or a trained model."""
        keyed = getattr(model, "wv", model)
        if not hasattr(keyed, "index_to_key"):
            raise ConnoteError(
                f"gensim's KeyedVectors or a trained gensim model was needed, but a "
                f"{type(model).__name__} came. To read a file, use read_vectors."
            )
        # gensim leaves None in the slots that it reserved for a file's repeated words.
        rows = [row for row, key in enumerate(keyed.index_to_key) if key is not None]
        words = [str(keyed.index_to_key[row]) for row in rows]
        return cls(words, keyed.vectors[rows], info={"source": "gensim"}, copy=False)

    def _neighbors(
        self, queries: Queries, n: int, candidates: Words | None, keep_query: bool
    ) -> "pd.DataFrame":
        check_count("n", n)
        return frame_of(**neighbor_columns(self, queries, n, self._pool(candidates), keep_query))

    def _pool(self, candidates: Words | None) -> np.ndarray | None:
        return None if candidates is None else self.rows(self.known(candidates, "candidates"))

    def _span(self, directions: Any) -> tuple[np.ndarray, str]:
        queries = resolve(self, directions)
        return basis_of(queries.matrix), ", ".join(queries.labels)

    def _blocks(self) -> Iterator[slice]:
        size = max(1, _VALUES_AT_ONCE // self.dim)
        return (slice(start, start + size) for start in range(0, len(self), size))

    def _mapped(self, change: Callable[[np.ndarray], np.ndarray], step: str) -> "Vectors":
        matrix = np.empty_like(self.matrix)
        for block in self._blocks():
            rows = change(self.matrix[block].astype(np.float64))
            # A word wholly removed leaves rounding error, which would pose as a direction.
            rows[np.linalg.norm(rows, axis=1) < ROUNDING * self.norms[block]] = 0
            matrix[block] = rows
        return self._changed(matrix, step)

    def _changed(self, matrix: np.ndarray, step: str) -> "Vectors":
        """The record of changes grows. Training state goes, since it fits only the old space."""
        info = {**self.info, "changes": [*self.info.get("changes", ()), step]}
        return Vectors(self.words, matrix, info=info, copy=False)


def check_vectors(vectors: object) -> None:
    """Refuse an argument that should have been `Vectors`."""
    check_type("vectors", vectors, Vectors, "Get them from read_vectors or train_word2vec.")


def centered(vectors: Vectors, mean: np.ndarray) -> Vectors:
    """Less `mean`, which `info["center"]` keeps. A zero vector says nothing, and stays zero."""
    matrix = vectors.matrix - mean.astype(np.float32)
    matrix[vectors.norms == 0] = 0
    shifted = vectors._changed(matrix, "remove 0 components")
    shifted.info["center"] = mean.tolist()
    return shifted


def vector_parts(vectors: Vectors) -> dict[str, Any]:
    """The parts for `save_archive`, alone or in another object. All start with `vectors`."""
    about = {"words": vectors.words, "info": vectors.info, "state": list(vectors.state)}
    state = {f"vectors/state{i}.npy": array for i, array in enumerate(vectors.state.values())}
    arrays = {"vectors.npy": vectors.matrix, "vectors/norms.npy": vectors.norms}
    return {"vectors.json": about, **arrays, **state}


def vectors_from(archive: Archive) -> Vectors:
    """The vectors in an open archive, memory-mapped. Saved lengths leave the matrix on disk."""
    about = archive.json("vectors.json")
    state = {name: archive.array(f"vectors/state{i}.npy") for i, name in enumerate(about["state"])}
    matrix = archive.array("vectors.npy")
    norms = archive.array("vectors/norms.npy") if "vectors/norms.npy" in archive else None
    return Vectors(about["words"], matrix, info=about["info"], state=state, copy=False, norms=norms)
