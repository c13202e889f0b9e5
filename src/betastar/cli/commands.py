"""The commands, and what holds for all of them: how options are read, and how errors end."""

from copy import copy

import click

from betastar.cli.command import Command
from betastar.cli.usage import COMMANDS
from betastar.errors import InputError
from betastar.spelling import for_shell
from betastar.views.writers.cells import printable
from betastar.words import listed


class Commands(click.Group):
    """A command is made only when it is needed, since that imports its function."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return Command(cmd_name, COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> object:
        try:
            with for_shell():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except InputError as error:
            lines = error.lines
        except ChildProcessError as error:
            lines = [str(error)]
        except OSError as error:
            lines = [f"{error.filename or 'The output could not be written'}: {error.strerror or error}."]
        except MemoryError:
            lines = ["There is not enough memory for this input. Try a part of it, or a larger machine."]
        click.echo("\n".join(map(printable, lines)), err=True)
        raise click.exceptions.Exit(2)


def _refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    """Of two values for an option that takes one, click would keep the last and say nothing."""
    single = [option for option in command.params if isinstance(option, click.Option) and not option.multiple]
    lenient = copy(command)
    lenient.params = [_repeatable(option) if option in single else option for option in command.params]
    given, *_ = lenient.make_parser(click.Context(lenient, resilient_parsing=True)).parse_args(arguments[:])
    for option in single:
        values = given.get(option.name or "")
        if not option.is_flag and isinstance(values, list) and len(set(values)) > 1:
            raise InputError(
                f"{option.opts[0]} takes one value, but is given {listed(values)}. Give it once."
            )


def _repeatable(option: click.Parameter) -> click.Parameter:
    twin = copy(option)
    twin.multiple = True
    return twin


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="betastar")
def betastar() -> None:
    """Rank classifiers and detectors fairly between precision and recall."""
