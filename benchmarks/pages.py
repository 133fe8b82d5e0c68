"""Print a benchmark's tables, and keep the copies in the docs up to date."""

import io
import re
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

import click

page_option = click.option(
    "--page", type=click.Path(exists=True, path_type=Path), help="Update this page's tables."
)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{x:.2f}" if isinstance(x, float) else str(x) for x in cells), "|")


def header(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")


def publish(name: str, print_table: Callable[[], None], page: Path | None) -> None:
    """Print a table, and put it between its two marks on the page."""
    with redirect_stdout(io.StringIO()) as table:
        print_table()
    print(table.getvalue(), flush=True)
    if page:
        # Once only: after an empty table, the pattern would match again up to the next end mark.
        place = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        page.write_text(
            place.sub(f"\n{table.getvalue()}\n", page.read_text("utf-8"), count=1), "utf-8"
        )
