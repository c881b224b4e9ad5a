"""`help()` serves users: docstrings name every argument, and their examples run."""

import doctest
import inspect
import re

import pytest

import connote as cn
from tests.manual import workspace

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")

# Users get the other classes from functions, and never call them.
CALLED_BY_USERS = {"ALC", "Vectors"}


def public_objects():
    """Every public function, class, method and property, by the name that a user would type."""
    found = {name: getattr(cn, name) for name in cn.__all__ if name != "plot"}
    found |= {f"plot.{name}": getattr(cn.plot, name) for name in cn.plot.__all__}
    for name, owner in list(found.items()):
        if inspect.isclass(owner):
            found |= {f"{name}.{key}": getattr(owner, key) for key in own_members(owner)}
    return found


def own_members(owner):
    """Public methods and properties, without those inherited from outside connote."""
    for base in owner.__mro__:
        if base.__module__.startswith("connote."):
            for key, member in vars(base).items():
                is_code = inspect.isroutine(member) or isinstance(member, property)
                if is_code and not key.startswith("_"):
                    yield key


def unnamed_arguments(function):
    """Those that are neither in backticks nor head an entry, as in `a, b: The two groups`."""
    text = inspect.getdoc(function)
    if inspect.isclass(function):
        text += "\n" + inspect.getdoc(function.__init__)
    text = re.sub(r"^ *>>>.*", "", text, flags=re.MULTILINE)
    entries = re.findall(r"^ {4}([\w*, ]+)(?: \(.*?\))?:", text, re.MULTILINE)
    quoted = re.findall(r"`\**(\w+)", text)
    named = {"self", *quoted, *re.findall(r"\w+", " ".join(entries))}
    return [name for name in inspect.signature(function).parameters if name not in named]


PUBLIC = public_objects()
CALLABLES = [
    name
    for name, value in PUBLIC.items()
    if inspect.isfunction(value) or inspect.ismethod(value) or name in CALLED_BY_USERS
]
WITH_EXAMPLES = [
    name for name, value in PUBLIC.items() if re.search("Examples?:|>>>", value.__doc__ or "")
]


@pytest.mark.parametrize("name", CALLABLES)
def test_the_docstring_names_every_argument(name):
    assert inspect.getdoc(PUBLIC[name]), "It has no docstring."
    assert unnamed_arguments(PUBLIC[name]) == []


def test_a_word_in_passing_does_not_name_an_argument():
    def function(first, second, words, *columns, seed=0):
        """Compare the words, with `columns`.

        Args:
            first, second: Two groups.

        Example:
            >>> function(1, 2, [], seed=1)  # `seed`
        """

    assert unnamed_arguments(function) == ["words", "seed"]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_example_runs(name, tmp_path, speeches, sotu_corpus, sotu_alc):
    """It has the names that the manual's pages have. What it prints is not compared."""
    statements = doctest.DocTestParser().get_examples(inspect.getdoc(PUBLIC[name]))
    assert statements, "Start each line of the example with >>>."
    with workspace(tmp_path, speeches, sotu_corpus, sotu_alc) as names:
        for statement in statements:
            code = compile(statement.source, f"<example in {name}>", "exec")
            if not statement.options.get(doctest.SKIP):  # it needs a file of the user's
                exec(code, names)
