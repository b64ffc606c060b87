"""The process: which command runs, and how it ends."""

import os
import signal
import sys
from typing import Any, NoReturn

import click

from fcamine import __version__
from fcamine.cli import info, itemsets, lattice, motifs, rules
from fcamine.cli.messages import explain

_OWN_FLAGS = "-h", "--help", "--version"


class Stopped(KeyboardInterrupt):
    """A signal has asked the process to end."""


class Program(click.Group):
    """Runs `lattice` where no command is named, and words the library's errors for a shell."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or self._is_for_lattice(args[0]):
            args = ["lattice", *args]
        return super().parse_args(ctx, args)

    def _is_for_lattice(self, word: str) -> bool:
        if word in self.commands or word in _OWN_FLAGS:
            return False
        return not word.isalpha() or os.path.exists(word)  # else it is a mistyped command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has all that it wants. Python's last flush must not fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except Stopped as stop:
            _end_by_signal(stop.args[0])
        except click.UsageError as error:
            raise click.UsageError(" ".join(error.format_message().splitlines())) from None
        except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
            command = self.commands[ctx.invoked_subcommand or "lattice"]
            raise click.ClickException(explain(error, command)) from error


@click.group(
    "fcamine",
    cls=Program,
    commands=[
        lattice.lattice,
        rules.rules,
        lattice.implications,
        *itemsets.COMMANDS,
        motifs.motifs,
        info.info,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="fcamine %(version)s")
def program() -> None:
    """Mine closed itemsets, lattices and non-redundant rules.

    A result is a table in a terminal, CSV in a pipe, and a file with -o.

    \b
      fcamine                                 try it on a built-in example
      fcamine info FILE                       see what threshold suits a file
      fcamine FILE --min-support 0.1          its lattice's size and top rules
      fcamine rules FILE -s 0.1 -o rules.csv  all its rules
    """


def main() -> None:
    """Run the command line, and exit."""
    for number in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    stdout: Any = sys.stdout
    if stdout.isatty():
        stdout.reconfigure(errors="backslashreplace")
    else:
        stdout.reconfigure(encoding="utf-8", newline="")
    program(prog_name="fcamine")


def _stop(number: int, frame: Any) -> NoReturn:
    """Unwind the stack, which stops the threads and removes a half-written file."""
    raise Stopped(number)


def _end_by_signal(number: int) -> None:
    """Tell the shell to stop its script too, and wait for no thread that is still compiling."""
    if sys.stderr.isatty():
        click.echo("\nInterrupted.", err=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
