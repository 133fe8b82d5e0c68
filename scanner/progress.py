"""How slow work tells its caller where it is."""

from collections.abc import Callable

# The name of the task, the amount done, and the total if it is known.
Progress = Callable[[str, int, int | None], None]


def silent(task: str, done: int, total: int | None) -> None:
    """Show no progress."""
