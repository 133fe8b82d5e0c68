"""The `mirscan` command: choose a subcommand, and turn failures into a line and an exit code."""

import difflib
import gc
import importlib
import os
import signal
import sys

import click

from scanner.cli import options
from scanner.cli.console import note, show_warnings
from scanner.cli.process import Interruptions, one_thread_per_process
from scanner.errors import MirscanError

# Each is the function `command` of its module, which is imported only when it runs.
COMMANDS = {
    "scan": "Find miRNA precursors in a genome. This is the default.",
    "filter": "Apply stricter cut-offs to a saved scan, or convert it.",
    "annotate": "Name the hits, and say which are known and where they lie.",
    "families": "Count the genes of each family, in one scan or many.",
    "classify": "Score ready-made hairpins.",
    "tune": "Choose cut-offs for a species, and save them as a profile.",
    "evaluate": "Compare hits with known miRNAs.",
    "train": "Train or fine-tune a model.",
    "report": "Make an HTML page to look through the hits.",
    "models": "List the models that ship with mirscan.",
}
HELP_OPTIONS = ["-h", "--help"]


class Commands(click.Group):
    """Loads a subcommand late, and takes `scan` when none is named."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"scanner.cli.{cmd_name}").command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*COMMANDS, *HELP_OPTIONS, "--version"):
            meant = difflib.get_close_matches(args[0], COMMANDS, cutoff=0.75)
            if meant and args[0].isalpha() and not os.path.exists(args[0]):
                ctx.fail(f"No file or command is named {args[0]}. Did you mean {meant[0]}?")
            args = ["scan", *args]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))
        scan = self.get_command(ctx, "scan")
        assert scan
        records = [x.get_help_record(ctx) for x in scan.params if isinstance(x, click.Option)]
        with formatter.section("Options of a scan"):
            formatter.write_dl([record for record in records if record])


@click.group(
    cls=Commands,
    options_metavar="GENOME... [OPTIONS]",
    subcommand_metavar="| COMMAND [ARGS]...",
    context_settings={"help_option_names": HELP_OPTIONS, "max_content_width": 100},
)
@options.version
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Find microRNA precursors in whole genomes.

    \b
      mirscan genome.fa > hits.gff
      mirscan COMMAND --help
    """
    if ctx.invoked_subcommand != "train":  # the others spread their work over processes
        one_thread_per_process()


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit code."""
    try:
        with cli.make_context("mirscan", arguments) as context:
            cli.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as request:
        return request.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except MirscanError as error:
        return _fail(str(error), error.exit_code)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(": ".join(str(x) for x in (error.filename, error.strerror or error) if x), 1)
    except MemoryError:
        return _fail("out of memory; fewer --threads need less", 1)
    return 0


def _fail(message: str, exit_code: int) -> int:
    note(f"mirscan: error: {' '.join(message.splitlines())}")
    return exit_code


def main() -> None:
    gc.set_threshold(200_000)  # frequent collections would add a third to the imports
    show_warnings()
    with Interruptions():
        exit_code = run(sys.argv[1:])
    if exit_code:
        # At exit, Python would try again to flush what a broken pipe or a full disk refused.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()  # or the last collection spends half a second on what the system frees anyway
    sys.exit(exit_code)
