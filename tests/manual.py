"""Running the manual's examples. `python -m tests.manual [PAGE...]` redraws its figures.

Each page runs from top to bottom in an empty folder that holds `speeches.csv`, with the names that
the tutorial defines. A `bash` block runs if it calls `connote`.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import connote as cn

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"^( *)```(python|bash)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """The language, code and first line of each example."""
    text = page.read_text(encoding="utf-8")
    for block in _BLOCK.finditer(text):
        language, code = block[2], textwrap.dedent(block[3])
        if language == "python" or re.search(r"^connote ", code, re.MULTILINE):
            yield language, code, text.count("\n", 0, block.start(3))


def figures(page):
    return re.findall(r"\]\((?:docs/|\.\./)?figures/([^)]+)\)", page.read_text(encoding="utf-8"))


def reads_data(page):
    return any(re.search(r"(?<![\w/])data/", code) for _, code, _ in examples(page))


def run_page(page, folder, speeches, corpus, alc, data=None):
    from matplotlib import pyplot

    speeches.to_csv(folder / "speeches.csv", index=False)
    if data:
        (folder / "data").symlink_to(data)
    names = {"cn": cn, "corpus": corpus, "vectors": alc.vectors, "alc": alc}
    names |= {"speeches": speeches.copy(), "__name__": "__main__"}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with contextlib.chdir(folder):
        for language, code, line in examples(page):
            if language == "python":
                exec(compile("\n" * line + code, page, "exec"), names)
            else:
                subprocess.run(["bash", "-ec", code], env=os.environ | {"PATH": path}, check=True)
            pyplot.close("all")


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
