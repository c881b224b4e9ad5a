"""Options that commands share. They are named as the library's arguments are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from typer import Argument, Option

import connote
from connote.cli.training import check_enough_text, default_vectors
from connote.errors import ConnoteError, warn

if TYPE_CHECKING:
    from connote import Corpus, Meanings, Uses
    from connote.encode.encoder import Encoder
    from connote.model.regression import Inference

AnyMeanings = TypeVar("AnyMeanings", bound="Meanings")


def text_option(help_text: str, metavar: str, *names: str) -> Any:
    return Option(*names, help=help_text, metavar=metavar)


def flag(name: str, help_text: str) -> Any:
    return Option(name, help=help_text)


def count_option(help_text: str, *names: str) -> Any:
    return Option(*names, help=help_text, metavar="N")


Target = Annotated[str, Argument(help='A word, "a phrase", glob*, /regex/ or [list, of, these].')]
Formula = Annotated[str, Argument(help='Such as "immigration ~ party + gender".')]
Reps = Annotated[int, count_option("Bootstrap draws behind each p-value.")]
Seed = Annotated[int, count_option("Fixes every random choice.")]
ConfLevel = Annotated[float, text_option("The intervals' level.", "SHARE")]
Neighbors = Annotated[int, count_option("How many words.", "--n", "-n")]
Debias = Annotated[bool, Option(help="Correct cosines for the noise in small groups.")]
MinCount = Annotated[int | None, count_option("Only words that the corpus has this often.")]
PeriodText = Annotated[
    str | None,
    text_option("decade, year, month, day...; a width: 5; or edges: 1946,1990,2025.", "PERIOD"),
]
Background = Annotated[
    str | None,
    text_option(
        "The groups' other text, if the corpus was found by searching for the word.", "FILE"
    ),
]
Own = Annotated[bool, flag("--own", "Leave out the shift that all words share.")]
VectorsFile = Annotated[
    str | None, text_option("Word vectors. By default they are trained on the corpus.", "FILE")
]


@dataclass
class CorpusOptions:
    corpus: Annotated[str, Argument(help="A table of texts, a folder, a glob, or a saved corpus.")]
    text: Annotated[str, text_option("The column that holds the texts.", "COLUMN")] = "text"
    cluster: Annotated[
        str | None,
        text_option("What groups documents: speaker; two, as speaker,year; or false.", "COLUMN"),
    ] = None
    time: Annotated[
        str | None, text_option("The column of years, dates or turns; or false.", "COLUMN")
    ] = None
    meta: Annotated[str | None, text_option("A table of metadata to join.", "FILE")] = None
    on: Annotated[str | None, text_option("The key that joins it.", "COLUMN")] = None
    where: Annotated[
        list[str] | None,
        text_option("Keep only these documents: party=D,R. Can be repeated.", "COLUMN=VALUES"),
    ] = None
    keep_case: Annotated[bool, flag("--keep-case", "Do not lower-case the text.")] = False
    stopwords: Annotated[str | None, text_option("Words to remove.", "FILE")] = None
    min_length: Annotated[int | None, count_option("Remove shorter words.")] = None
    gaps: Annotated[bool, flag("--gaps", "Let removed words keep their place in windows.")] = False
    split_apostrophes: Annotated[bool, flag("--split-apostrophes", "Split even don't in two.")] = (
        False
    )
    stem: Annotated[str | None, text_option("Reduce words to Snowball stems.", "LANGUAGE")] = None
    tokenizer: Annotated[
        str | None, text_option("japanese, chinese, or spacy:PIPELINE.", "NAME")
    ] = None
    parts_of_speech: Annotated[
        str | None, text_option("Keep only these, by spaCy's tags: NOUN,VERB.", "TAGS")
    ] = None
    encoding: Annotated[str | None, text_option("If the file leaves it open.", "NAME")] = None
    separator: Annotated[str | None, text_option("If the file leaves it open.", "MARK")] = None
    quoted: Annotated[
        bool | None, flag("--quoted/--unquoted", "Whether double quotes enclose cells.")
    ] = None
    decimal: Annotated[str | None, text_option("If the file leaves it open.", "MARK")] = None
    dayfirst: Annotated[
        bool | None, flag("--dayfirst/--monthfirst", "How to read a date such as 01/02/2020.")
    ] = None
    sheet: Annotated[str | None, text_option("The workbook's sheet.", "NAME")] = None
    missing: Annotated[
        list[str] | None, text_option("A cell that means missing. Can be repeated.", "TEXT")
    ] = None
    paragraphs: Annotated[
        bool | None, flag("--paragraphs/--lines", "What a document is in a single text file.")
    ] = None
    merge_labels: Annotated[
        bool, Option(help="Give labels that differ by case or spacing one spelling.")
    ] = True
    save_corpus: Annotated[
        str | None, text_option("Save the tokenised corpus, to pass back next time.", "FILE")
    ] = None
    threads: Annotated[int | None, count_option("Cores to use; all by default.")] = None

    def read(self) -> "Corpus":
        handled_here = ("corpus", "text", "cluster", "time", "where", "save_corpus")
        options = given(**{k: v for k, v in vars(self).items() if k not in handled_here})
        if self.parts_of_speech:
            options["parts_of_speech"] = split(self.parts_of_speech)
        cluster: Any = False if is_false(self.cluster) else self.cluster and split(self.cluster)
        time: Any = False if is_false(self.time) else self.time
        corpus = connote.read_corpus(self.corpus, self.text, cluster, time=time, **options)
        if self.where:
            from connote.model.levels import typed_conditions

            corpus = corpus.subset(**typed_conditions(map(assignment, self.where), corpus.meta))
        if self.save_corpus:
            corpus.save(self.save_corpus)
        return corpus

    def read_background(self, file: str | None) -> "Corpus | None":
        """Other text, read as the corpus is."""
        return replace(self, corpus=file, cluster=None, save_corpus=None).read() if file else None


@dataclass
class ModelOptions:
    model: Annotated[
        str | None,
        text_option(
            "A transformer in place of ALC: english, multilingual, a name or a folder.", "NAME"
        ),
    ] = None
    layer: Annotated[int | None, count_option("The transformer's layer.")] = None
    sample: Annotated[
        int | None, count_option("Words that it reads for the background and word vectors.")
    ] = None
    max_uses: Annotated[
        int | None, count_option("Uses of each word that it reads for a scan or a percentile.")
    ] = None
    vectors: VectorsFile = None
    transform: Annotated[
        str | None, text_option("The vectors' ALC transform. By default it is fitted.", "FILE")
    ] = None
    window: Annotated[
        int | None, count_option("Words of context on each side: 6, or the encoder's own.")
    ] = None
    replicates: Annotated[
        int | None, count_option("Train this many encoders, so that intervals cover training too.")
    ] = None
    seed: Seed = 0
    save_vectors: Annotated[str | None, text_option("Save the vectors.", "FILE")] = None
    save_transform: Annotated[
        str | None, text_option("Save the transform with its vectors, to pass back.", "FILE")
    ] = None

    def alc(self, corpus: "Corpus", threads: int | None) -> "Encoder":
        if self.replicates is not None:
            return self._replicates(self.replicates, corpus, threads)
        if self.model is not None:
            return self._transformer(self.model, corpus, threads)
        if self._for_transformer:
            raise ConnoteError(
                "--layer, --sample and --max-uses are for a transformer. Name one with --model."
            )
        vectors = connote.read_vectors(self.vectors, threads=threads) if self.vectors else None
        if self.transform:
            alc = connote.read_alc(self.transform, vectors, window=self.window)
        else:
            if vectors is None:
                vectors = default_vectors(corpus, self.seed, threads)
            alc = connote.fit_alc(corpus, vectors, threads=threads, **given(window=self.window))
        if self.save_vectors:
            alc.vectors.save(self.save_vectors)
        if self.save_transform:
            alc.save(self.save_transform)
        return alc

    def _replicates(self, count: int, corpus: "Corpus", threads: int | None) -> "Encoder":
        if others := given(**vars(self)).keys() - {"replicates", "window", "seed"}:
            names = " and ".join(f"--{name.replace('_', '-')}" for name in sorted(others))
            raise ConnoteError(f"--replicates trains its own encoders, so leave out {names}.")
        check_enough_text(corpus)
        options = given(window=self.window, threads=threads)
        return connote.train_encoders(corpus, count, seed=self.seed, **options)

    @property
    def _for_transformer(self) -> dict[str, Any]:
        return given(layer=self.layer, sample=self.sample, max_uses=self.max_uses)

    def _transformer(self, name: str, corpus: "Corpus", threads: int | None) -> "Encoder":
        from connote.encode.transformer.network import limit_threads

        if self.vectors or self.transform or self.save_transform:
            raise ConnoteError(
                "--vectors, --transform and --save-transform are for ALC, which --model replaces. "
                "Leave out one or the other."
            )
        limit_threads(threads)
        options = self._for_transformer | given(window=self.window)
        transformer = connote.read_transformer(name, seed=self.seed, **options)
        if self.save_vectors:
            transformer.word_vectors(corpus).save(self.save_vectors)
        return transformer


@dataclass
class InferenceOptions:
    weights: Annotated[Literal["unit", "use", "cluster"], Option(help="What counts equally.")] = (
        "cluster"
    )
    vcov: Annotated[Literal["CR2", "CR1"], Option(help="CR1 is conText's correction.")] = "CR2"
    interval: Annotated[Literal["inverted", "jackknife"], Option(help="The kind of interval.")] = (
        "inverted"
    )
    reps: Reps = 999
    conf_level: ConfLevel = 0.95

    def checked(self, seed: int) -> "Inference":
        from connote.model.regression import Inference

        return Inference(**vars(self), seed=seed)


@dataclass
class NeighborOptions:
    n: Neighbors = 10
    candidates: Annotated[
        str | None, text_option("Choose neighbours among these only.", "WORDS|FILE")
    ] = None
    seen_only: Annotated[bool, flag("--seen-only", "Only words seen in the target's contexts.")] = (
        False
    )
    min_count: MinCount = None
    debias: Debias = True
    conf_level: ConfLevel = 0.95

    def arguments(self) -> dict[str, Any]:
        return vars(self) | {"candidates": word_option(self.candidates)}


@dataclass
class ScanOptions:
    n_words: Annotated[int, count_option("Rank this many of the commonest words.")] = 5_000
    min_count: Annotated[int, count_option("Only words with this many uses.")] = 50
    words: Annotated[str | None, text_option("Rank just these.", "WORDS|FILE")] = None
    n: Annotated[int, count_option("Rows to show; CSV and JSON hold all.", "--n", "-n")] = 30
    conf_level: ConfLevel = 0.95

    def arguments(self) -> dict[str, Any]:
        counts = {"n_words": self.n_words, "min_count": self.min_count}
        return {**counts, "words": word_option(self.words), "conf_level": self.conf_level}


def prepare(
    source: CorpusOptions,
    model: ModelOptions,
    pattern: Any = None,
    *,
    formula: str | None = None,
    columns: Sequence[str] = (),
) -> "tuple[Corpus, Encoder]":
    """The corpus and its encoder. A question that has no answer is refused before training."""
    from connote.methods.regression import check_question
    from connote.model.printing import coverage_sentence

    corpus = source.read()
    check_question(corpus, pattern, formula, columns)
    encoder = model.alc(corpus, source.threads)
    if model.vectors or model.transform:  # these were not made for this corpus
        warn(coverage_sentence(encoder._embedder(corpus).coverage or 0))
    return corpus, encoder


def embedded(
    target: str,
    source: CorpusOptions,
    model: ModelOptions,
    *columns: str,
    background: str | None = None,
) -> "Uses":
    from connote.model.target import parse_target

    pattern, other_text = parse_target(target), source.read_background(background)
    corpus, alc = prepare(source, model, pattern, columns=columns)
    return alc.embed(corpus, pattern, background=other_text)


def own_if_asked(total: AnyMeanings, is_asked: bool) -> tuple[AnyMeanings, str]:
    """What `--own` gives, with a line to head it. Failing that, the total, and a note says why."""
    from connote.model.language import NoBackgroundError

    if is_asked:
        try:
            return total.own(), "Without the shift that all words share:\n"
        except NoBackgroundError as error:
            warn(f"{error} This is the total.")
    return total, ""


def check_poles(what: str, positive: str | None, negative: str | None, pairs: str | None) -> None:
    only_pairs = pairs and not positive and not negative
    only_lists = positive and negative and not pairs
    if not (only_pairs or only_lists):
        raise ConnoteError(f"{what} needs either both --positive and --negative, or --pairs.")


def is_false(text: str | None) -> bool:
    return str(text).lower() == "false"


def given(**options: Any) -> dict[str, Any]:
    """Only the options that the user gave, so that the library's defaults stand."""
    return {name: value for name, value in options.items() if value is not None}


def split(texts: Sequence[str] | str) -> list[str]:
    """The items of `a,b`, or of an option given several times."""
    joined = texts if isinstance(texts, str) else ",".join(texts)
    return [item.strip() for item in joined.split(",") if item.strip()]


def word_option(text: str | None) -> str | list[str] | None:
    """A file's name as it is, or else words with commas between them."""
    from connote.words.lookup import names_file

    return text if text is None or names_file(text) or ".dic:" in text.lower() else split(text)


def assignment(text: str) -> tuple[str, str]:
    column, equals, values = text.partition("=")
    if not equals:
        raise ConnoteError(f"{text!r} must be a column, '=' and values, as in party=D,R.")
    return column.strip(), values.strip()
