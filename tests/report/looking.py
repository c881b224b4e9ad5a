"""What a reader would see in a figure or find in a page."""

import html
import itertools
import json
import re
from unittest import mock

from matplotlib.text import Text

MARKUP = '<b>$x^$ & "50%" </script><img src=x onerror=alert(1)> \\frac{{ 7*7 }}'


def drawn_texts(ax):
    """Each text that is really drawn, with its box."""
    seen, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            seen[text] = Text.get_window_extent(text, renderer)

    with mock.patch.object(Text, "draw", record):
        ax.figure.draw_without_rendering()
    return [(text.get_text(), box) for text, box in seen.items()]


def words_in(ax):
    return [text.replace("\n", " ") for text, _ in drawn_texts(ax)]


def faults(ax):
    """Texts that overlap another, or run off the figure."""
    texts, page = drawn_texts(ax), ax.figure.bbox.padded(1)
    found = [
        (a, b) for (a, p), (b, q) in itertools.combinations(texts, 2) if p.padded(-1).overlaps(q)
    ]
    return found + [
        t for t, box in texts if not (page.contains(*box.min) and page.contains(*box.max))
    ]


def plain_text(path):
    page = re.sub(r"<(script|style).*?</\1>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def page_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1])
