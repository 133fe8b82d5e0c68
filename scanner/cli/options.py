"""Options that several commands share. Each is a decorator.

This module and those of the commands import nothing slow until a command runs.
"""

from collections.abc import Callable
from typing import Any

import click

from scanner import __version__
from scanner.formats.output.layouts import FORMATS, ORDERS
from scanner.scan.settings import CLADES

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def output(help: str, required: bool = False) -> Decorator:
    """`-o FILE`. Where it is optional, it defaults to `-`, which is standard output."""
    presence: dict[str, Any] = {"required": True} if required else {"default": "-"}
    return click.option("-o", "--output", metavar="FILE", help=help, **presence)


clade = click.option(
    "--clade",
    type=click.Choice(CLADES),
    help="What the genome is. auto tells animal from plant by the sequence.  [default: auto]",
)
model = click.option(
    "--model",
    metavar="NAME|FILE",
    help="A model that `mirscan models` lists, or one from `mirscan train`.  [default: mirscan]",
)
threads = click.option(
    "--threads",
    type=click.IntRange(min=1),
    metavar="N",
    help="CPUs to use.  [default: all that the job may use]",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
summary = click.option(
    "--summary",
    metavar="FILE.json",
    help="Write the settings and figures here too. MultiQC shows a file named *_mqc.json.",
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
version = click.version_option(__version__, prog_name="mirscan", message="%(prog)s %(version)s")

cutoffs = together(
    click.option(
        "--min-score",
        type=click.FloatRange(0, 1),
        metavar="S",
        help="Keep hits that score at least S; 0 keeps every call. A scan's default follows the "
        "clade and the size of the input.",
    ),
    click.option("--top", type=click.IntRange(min=1), metavar="N", help="Keep the best N at most."),
    click.option(
        "--max-mfe",
        type=click.FloatRange(max=0),
        metavar="KCAL",
        help="Keep hits whose minimum free energy is at most this, such as -25.",
    ),
    click.option(
        "--profile",
        metavar="NAME|FILE",
        help="Take the cut-offs from a profile: worm, fly, human, arabidopsis, or a file from "
        "`mirscan tune`. Options override it.",
    ),
)

hits_output = together(
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        help="fasta holds the hairpins, mature their arms, and counts each arm's reads in each "
        "library.  [default: as the name of the output suggests, or gff3]",
    ),
    click.option(
        "--sort",
        type=click.Choice(ORDERS),
        default="position",
        show_default=True,
        help="The order of the hits.",
    ),
    click.option("--track-line", is_flag=True, help="Start BED with a track line for UCSC."),
    output("Write here, not to standard output. GFF3 and BED ending in .gz are indexed."),
)
