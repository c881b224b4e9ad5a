"""Period models in connote's own format."""

from typing import Any

import pandas as pd

from connote.files.archive import Archive, open_archive, save_archive
from connote.files.atomic import PathLike
from connote.model.periods import Periods
from connote.train.period_models import PeriodModels
from connote.vectors.vectors import Vectors

_KIND = "PeriodModels"


def save_period_models(models: PeriodModels, path: PathLike) -> None:
    calendar, chains = models.calendar, [models.models, *models.replicates]
    about = {"time": calendar.name, "design": models.design, "kept": models.kept}
    parts: dict[str, Any] = {
        "models.json": about | {"chains": len(chains), "counted": models.counts is not None},
        "periods.parquet": calendar.table(),
        "edges.parquet": pd.DataFrame({"edge": calendar.edges}),
    }
    for place, counts in enumerate(models.counts or ()):
        parts[f"counts/{place}.json"] = counts.to_dict()
    for number, chain in enumerate(chains):
        for place, model in enumerate(chain):
            if model:
                parts[f"{number}/{place}.json"] = {"words": model.words, "info": model.info}
                parts[f"{number}/{place}.npy"] = model.matrix
    save_archive(path, _KIND, parts)


def read_period_models(path: PathLike) -> PeriodModels:
    """Open a file that `PeriodModels.save` wrote."""
    with open_archive(path, _KIND) as archive:
        about, table = archive.json("models.json"), archive.table("periods.parquet")
        edges, places = archive.table("edges.parquet")["edge"], range(len(table))
        starts, labels = pd.Index(table["period"]), table["label"].tolist()
        calendar = Periods(about["time"], starts, labels, pd.Index(edges), edges[:0])
        models, *replicates = (
            [_model(archive, f"{number}/{place}") for place in places]
            for number in range(about["chains"])
        )
        counts = None
        if about["counted"]:
            counts = [pd.Series(archive.json(f"counts/{p}.json"), dtype=int) for p in places]
        return PeriodModels(calendar, about["design"], models, replicates, counts, about["kept"])


def _model(archive: Archive, name: str) -> Vectors | None:
    if f"{name}.json" not in archive:
        return None
    about = archive.json(f"{name}.json")
    # Copied, since each mapped array would hold a file descriptor, and there can be thousands.
    return Vectors(about["words"], archive.array(f"{name}.npy"), info=about["info"])
