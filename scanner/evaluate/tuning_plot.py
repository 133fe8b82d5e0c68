"""A tuning as a picture."""

from pathlib import Path

from scanner.evaluate.plots import draw_curve, picture
from scanner.evaluate.tuning import Goal, Tuning

SHOWN = 3  # times the calls that are kept; far more have scores near 0


def draw_tuning(path: Path, goal: Goal, tuning: Tuning) -> None:
    """Precision by recall, or by the number of calls where recall is not known."""
    if tuning.validated is None:
        _draw_by_calls(path, tuning, f"Tuned for {goal} on the scores")
    else:
        points = {"chosen": tuning.fitted, "cross-validated": tuning.validated}
        draw_curve(path, tuning.curve, f"Tuned for {goal} on known genes", points)


def _draw_by_calls(path: Path, tuning: Tuning, title: str) -> None:
    calls, kept = (x.true + x.false for x in (tuning.curve, tuning.fitted))
    with picture(path, title) as axes:
        axes.plot(calls[1:], tuning.curve.precision[1:])
        axes.plot(kept, tuning.fitted.precision, "o", color="C1", label="chosen")
        axes.legend(loc="lower left")
        axes.set(xlabel="Calls kept", ylabel="Expected precision")
        axes.set(xlim=(0, min(SHOWN * kept[0], calls[-1]) + 1), ylim=(0, 1.02))
