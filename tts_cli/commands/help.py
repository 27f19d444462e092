from typing import cast

import click


@click.command()
@click.argument("words", nargs=-1, metavar="[COMMAND]...")
def help(words: tuple[str, ...]) -> None:
    """Show a command's examples and flags."""
    context = click.get_current_context().find_root()
    for word in words:
        group = context.command
        if not isinstance(group, click.Group):
            break
        name, command, _ = group.resolve_command(context, [word])
        context = click.Context(cast(click.Command, command), context, name)
    click.echo(context.get_help())
