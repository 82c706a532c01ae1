"""The plots of `refimpl score`. They need matplotlib, which is imported only here, and late."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from refimpl.errors import InputError
from refimpl.files.output import atomic_write
from refimpl.metrics.contours import ContourScores, f_measure
from refimpl.metrics.labels import LabelScores

SUFFIXES = ".png", ".pdf", ".svg", ".jpg"


def check_plot(path: Path) -> None:
    """Refuse a plot that could not be drawn."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: is no format for a plot; end it with {', '.join(SUFFIXES)}")
    _axes(1)


def precision_recall(path: Path, scores: ContourScores) -> None:
    """The curve, over lines of equal F."""
    axes = _axes(5)
    grid = np.linspace(0, 1, 101)
    f = f_measure(grid[:, None], grid)
    axes.clabel(axes.contour(grid, grid, f, np.arange(1, 10) / 10, colors="0.8", linewidths=0.7))
    drawn = scores.precision + scores.recall > 0  # an empty map has no precision
    axes.plot(scores.recall[drawn], scores.precision[drawn], marker=".", markersize=4)
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1), aspect="equal")
    area = f"{scores.ap:.3f}" if scores.has_curve else "none"
    axes.set_title(f"ODS {scores.ods:.3f}   OIS {scores.ois:.3f}   AP {area}")
    _save(path, axes)


def confusion(path: Path, scores: LabelScores, names: Sequence[str]) -> None:
    """The confusion matrix, each row as shares of its true class."""
    counts = scores.confusion[scores.in_truth]
    axes = _axes(min(4 + 0.2 * len(names), 40))
    shown = axes.imshow(counts / counts.sum(axis=1, keepdims=True), vmin=0, vmax=1, cmap="Blues")
    # A name such as "$5 or $10" is text, not a formula.
    axes.set_xticks(range(len(names)), names, rotation=90, parse_math=False)
    axes.set_yticks(range(len(counts)), [names[row] for row in scores.in_truth], parse_math=False)
    axes.set(xlabel="predicted", ylabel="true")
    axes.set_title(
        f"GR {scores.global_recall:.3f}   AR {scores.average_recall:.3f}   "
        f"AJ {scores.average_jaccard:.3f}"
    )
    axes.figure.colorbar(shown, shrink=0.7, label="share of the true class")
    _save(path, axes)


def _axes(inches: float) -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("--plot needs matplotlib; run: pip install matplotlib") from None
    return Figure(figsize=(inches, inches)).add_subplot()


def _save(path: Path, axes: Any) -> None:
    with atomic_write(path) as file:
        axes.figure.savefig(file, format=path.suffix[1:].lower(), dpi=120, bbox_inches="tight")
