"""Figures. Each takes a result and an optional `ax=`, and returns matplotlib's Axes, unshown."""

from connote.report.plot.canvas import save
from connote.report.plot.change import network, ranks, series
from connote.report.plot.events import event
from connote.report.plot.maps import dendrogram, scree, uses, word_map
from connote.report.plot.meanings import contrast, neighbors, similarity
from connote.report.plot.models import loss, model_grid, sensitivity, turing
from connote.report.plot.poles import axis, scale
from connote.report.plot.regressions import coefficients, scan, yardstick
from connote.report.plot.specifications import specifications

__all__ = [
    "axis",
    "coefficients",
    "contrast",
    "dendrogram",
    "event",
    "loss",
    "model_grid",
    "neighbors",
    "network",
    "ranks",
    "save",
    "scale",
    "scan",
    "scree",
    "sensitivity",
    "series",
    "similarity",
    "specifications",
    "turing",
    "uses",
    "word_map",
    "yardstick",
]
