"""The rating page: one file that needs no network and knows nothing of the key."""

import base64
import hashlib
from importlib.resources import files

import jinja2
import pandas as pd


def rating_page(items: pd.DataFrame, question: str, header: list[str]) -> str:
    """`items` holds each item's sheet, then what raters see. `header` heads the saved file."""
    template, style, script = (
        files(__package__).joinpath(f"page.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    sheets = [rows.iloc[:, 1:].to_numpy().tolist() for _, rows in items.groupby("sheet")]
    return jinja2.Template(template, autoescape=True).render(
        question=question,
        n_items=len(sheets[0]),
        test={"header": header, "sheets": sheets},
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
