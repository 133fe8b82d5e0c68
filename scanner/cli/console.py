"""All that is not data goes to standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from scanner.progress import Progress, silent


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"mirscan: warning: {record.getMessage()}")


def show_warnings() -> None:
    """Print what the package's modules log as warnings."""
    logger = logging.getLogger("scanner")
    logger.addHandler(_Warnings(logging.WARNING))
    logger.propagate = False


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    """Show the current task and its time left, if standard error is a terminal."""
    if quiet or not sys.stderr.isatty():
        yield silent
        return

    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )

    def show(task: str, done: int, total: int | None) -> None:
        for row in bar.tasks:
            if row.description != task or done < row.completed:
                bar.remove_task(row.id)
        if not bar.tasks:
            bar.add_task(task, total=total)
        bar.update(bar.task_ids[0], completed=done, total=total)

    with bar:
        yield show
