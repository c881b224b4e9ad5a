"""Running the manual's examples. `python -m tests.manual [PAGE...]` redraws its figures.

Each page runs from top to bottom in an empty folder that holds `speeches.csv`, with the names that
the tutorial defines. A `bash` block runs if it calls `connote`. A `text` block straight after an
example shows some or all of the lines that it prints.
"""

import contextlib
import io
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

import connote as cn

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"^( *)```(python|bash)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
_OUTPUT = re.compile(r"\s*^( *)```text\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
_DECIMAL = re.compile(r"-?\d+\.\d+(?:e[-+]\d+)?")
_PERCENT = re.compile(r"\b\d+(?=% of)")
# Another kind of processor trains slightly different vectors. Counts must match exactly.
_PERCENT_TOLERANCE = 5
_TOLERANCE = {"rel_tol": 0.02, "abs_tol": 0.005}


class Example(NamedTuple):
    language: str
    code: str
    line: int
    shown_output: str


def examples(page):
    text = page.read_text(encoding="utf-8")
    for block in _BLOCK.finditer(text):
        language, code = block[2], textwrap.dedent(block[3])
        if language == "python" or re.search(r"^connote ", code, re.MULTILINE):
            output = _OUTPUT.match(text, block.end())
            line = text.count("\n", 0, block.start(3))
            yield Example(language, code, line, output[2] if output else "")


def figures(page):
    return re.findall(r"\]\((?:docs/|\.\./)?figures/([^)]+)\)", page.read_text(encoding="utf-8"))


def reads_data(page):
    return any(re.search(r"(?<![\w/])data/", example.code) for example in examples(page))


@contextlib.contextmanager
def workspace(folder, speeches, corpus, alc):
    """Work in `folder`, beside `speeches.csv`. Gives the names that examples take for granted."""
    from matplotlib import pyplot

    speeches.to_csv(folder / "speeches.csv", index=False)
    names = {"cn": cn, "corpus": corpus, "vectors": alc.vectors, "alc": alc}
    with contextlib.chdir(folder):
        yield names | {"speeches": speeches.copy(), "__name__": "__main__"}
    pyplot.close("all")


def run_page(page, folder, speeches, corpus, alc, data=None):
    """Run a page's examples. Gives each with what it printed."""
    if data:
        (folder / "data").symlink_to(data)
    with workspace(folder, speeches, corpus, alc) as names:
        return [(example, _run(example, page, names)) for example in examples(page)]


def _run(example, page, names):
    from matplotlib import pyplot

    if example.language == "bash":
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        command = ["bash", "-ec", example.code]
        return subprocess.check_output(command, env=os.environ | {"PATH": path}, encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile("\n" * example.line + example.code, page, "exec"), names)
    pyplot.close("all")
    return printed.getvalue()


def compiled(source, folder):
    """What pdflatex prints of a document that it compiles in this folder."""
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    return done.stdout


def first_line_not_printed(shown, printed):
    """None if every line shown was printed, in that order, with about the same numbers."""
    remaining = iter(printed.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        if not any(_alike(line, candidate) for candidate in remaining):
            return line
    return None


def _alike(shown, printed):
    mine, theirs = (_PERCENT.sub("#", _DECIMAL.sub("#", line)) for line in (shown, printed))
    if mine.split() != theirs.split():
        return False
    shares = zip(_PERCENT.findall(shown), _PERCENT.findall(printed), strict=True)
    if any(abs(int(one) - int(other)) > _PERCENT_TOLERANCE for one, other in shares):
        return False
    pairs = zip(_DECIMAL.findall(shown), _DECIMAL.findall(printed), strict=True)
    return all(math.isclose(float(one), float(other), **_TOLERANCE) for one, other in pairs)


def main():
    from benchmarks.harness import DATA

    speeches = cn.state_of_the_union()
    corpus = cn.Corpus.from_frame(speeches, cluster="president_full")
    alc = cn.fit_alc(corpus, cn.train_word2vec(corpus))
    for page in PAGES:
        if figures(page) and (page.stem in sys.argv[1:] or not sys.argv[1:]):
            with tempfile.TemporaryDirectory() as folder:
                run_page(page, Path(folder), speeches, corpus, alc, DATA)
                for name in figures(page):
                    shutil.copy(Path(folder) / name, ROOT / "docs" / "figures" / name)


if __name__ == "__main__":
    main()
