"""The layout of `--help`.

At 80 columns, Typer's panels leave a few words a line for each description, and its plain layout breaks names
such as research-10x10 at the hyphen.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from typer.core import TyperArgument, TyperGroup, TyperOption

from tetris_cli.tables import wrapped

_INDENT = " " * 24
"""Of the descriptions."""


class Program(TyperGroup):
    def get_help(self, context: Any) -> str:
        commands = [
            wrapped(_paragraphs(command)[0], f"  {name:<10}", " " * 12)
            for name, command in self.commands.items()
        ]
        return "\n\n".join(
            [
                f"Usage: {context.command_path} COMMAND [OPTIONS]",
                *map(wrapped, _paragraphs(self)),
                "\n".join(["Commands:", *commands]),
                *_sections(self.get_params(context)),
                f"`{context.command_path} COMMAND --help` explains a command.",
            ]
        )


def subcommand_help(command: Any, context: Any) -> str:
    parameters = command.get_params(context)
    arguments = [str(each.metavar) for each in parameters if isinstance(each, TyperArgument)]
    usage = " ".join(["Usage:", context.command_path, *arguments, "[OPTIONS]"])
    return "\n\n".join([usage, *map(_paragraph, _paragraphs(command)), *_sections(parameters)])


def _paragraphs(command: Any) -> list[str]:
    return inspect.cleandoc(command.help or "").split("\n\n")


def _paragraph(text: str) -> str:
    """An indented one is an example, and keeps its lines."""
    return text if text.startswith(" ") else wrapped(text)


def _sections(parameters: list[Any]) -> Iterator[str]:
    sections = defaultdict(list)
    for parameter in parameters:
        title = "Arguments" if isinstance(parameter, TyperArgument) else "Options"
        sections[parameter.rich_help_panel or title].append(_entry(parameter))
    return ("\n".join([f"{title}:", *entries]) for title, entries in sections.items())


def _entry(parameter: TyperArgument | TyperOption) -> str:
    """A flag that takes a value has a `metavar`, which names the value."""
    name, text = parameter.metavar or "", parameter.help or ""
    if isinstance(parameter, TyperOption):
        name = f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {name}".strip()
    if parameter.metavar and parameter.show_default and parameter.default is not None:
        text += f" Default: {parameter.default}."
    name = f"  {name}  "
    if len(name) > len(_INDENT):
        return f"{name.rstrip()}\n{wrapped(text, _INDENT, _INDENT)}"
    return wrapped(text, name.ljust(len(_INDENT)), _INDENT)
