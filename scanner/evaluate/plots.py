"""The precision-recall curve as a picture."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scanner.errors import UsageError
from scanner.evaluate.metrics import Curve

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot_name(path: str | Path) -> None:
    if Path(path).suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError(f"the plot's name must end in {', '.join(PLOT_SUFFIXES)}, not {path}")


@contextmanager
def picture(path: Path, title: str) -> Iterator[Any]:
    """Axes to draw on, which are then saved."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 4.5), layout="constrained")
    axes = figure.subplots()
    yield axes
    axes.set_title(title, fontsize="medium")
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=150)


def draw_curve(path: Path, curve: Curve, title: str, points: Mapping[str, Curve]) -> None:
    """Draw the curve in steps, as average precision sums it, and mark each one-point curve."""
    kept = curve.true + curve.false > 0
    recall, precision = curve.recall[kept], curve.precision[kept]
    with picture(path, title) as axes:
        axes.step([0, *recall][: 2 * len(recall)], [*precision[:1], *precision], where="pre")
        for (label, point), marker, colour in zip(points.items(), "oD", ("C1", "C2"), strict=False):
            axes.plot(point.recall, point.precision, marker, color=colour, label=label)
        if points:
            axes.legend(loc="lower left")
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
