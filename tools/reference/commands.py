"""The page of commands, made from their help texts."""

from collections.abc import Iterator
from typing import Any

import typer

from autograder.cli import load_app
from tools.reference.markdown import code, link_to_heading, one_line, paragraphs, table


def blocks() -> Iterator[str]:
    group: Any = typer.main.get_command(load_app())
    commands = {name: group.commands[name] for name in group.list_commands(None)}
    yield "# Commands"
    yield from paragraphs(group.help)
    yield paragraphs(group.epilog)[0]
    yield "`autograder COMMAND --help` prints the help of one command, and `autograder --version` prints the version."
    summaries = [(link_to_heading(name), paragraphs(command.help)[0]) for name, command in commands.items()]
    yield table(("Command", "Use it to"), summaries)
    for name, command in commands.items():
        yield from _section(name, command)


def _section(name: str, command: Any) -> Iterator[str]:
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    options = [parameter for parameter in command.params if parameter.param_type_name == "option"]
    usage = ["autograder", name, *map(_as_typed, arguments), *(_as_typed(each) for each in options if each.required)]
    if not all(option.required for option in options):
        usage.append("[OPTIONS]")
    yield f"## {name}"
    yield code(" ".join(usage), "text")
    yield from paragraphs(command.help)
    if command.params:
        rows = [(f"`{_as_typed(parameter)}`", _meaning(name, parameter)) for parameter in arguments + options]
        yield table(("Argument or option", "Meaning"), rows)
    yield f"Example: `{command.epilog.removeprefix('Example: ')}`"


def _as_typed(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = parameter.metavar or parameter.name.upper()
        return name if parameter.required else f"[{name}]"
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar or parameter.name.upper()}"


def _meaning(command: str, parameter: Any) -> str:
    """Return a parameter's help, and its default if it has one."""
    if not parameter.help:
        raise ValueError(f"Give the parameter {parameter.name} of the command {command} a help text.")
    sentences = [one_line(parameter.help)]
    if parameter.default and not parameter.required:
        sentences.append(f"The default is `{parameter.default}`.")
    return " ".join(sentences)
