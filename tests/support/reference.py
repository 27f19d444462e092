"""docs/cli.md, from --help."""

import click

from tests.support.outside import ROOT
from tts_cli.main import tts

PATH = ROOT / "docs" / "cli.md"


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for each in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from sections(command.get_command(context, each), each, context)


def reference():
    return "\n".join(["# Commands\n\nThis page is generated from `--help`.\n", *sections(tts, "tts")])


if __name__ == "__main__":
    PATH.write_text(reference())
