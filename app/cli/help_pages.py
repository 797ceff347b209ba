"""`--help` as a shell's user reads it. Typer's own pages show Python's types, such as `<bool>`."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.params if isinstance(each, TyperArgument)]
        return ["[OPTIONS]", *map(_as_typed, arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_parameters(self, ctx, formatter)


class Commands(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        summaries = [
            (name, command.get_short_help_str(limit=200)) for name, command in self.commands.items()
        ]
        with formatter.section("Commands"):
            formatter.write_dl(summaries)
        _write_parameters(self, ctx, formatter)


def _write_parameters(command: Command | Commands, ctx: Any, formatter: Any) -> None:
    for title, kind in ("Arguments", TyperArgument), ("Options", TyperOption):
        rows = [
            (_as_typed(parameter), record[1])
            for parameter in command.get_params(ctx)
            if isinstance(parameter, kind) and (record := parameter.get_help_record(ctx))
        ]
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)


def _as_typed(parameter: Any) -> str:
    """Such as `--json`, `--seed N`, `GAME` or `[AGENT]...`."""
    value = (parameter.metavar or parameter.name.upper()).strip("[].")
    if isinstance(parameter, TyperOption):
        flags = " / ".join([*parameter.opts, *parameter.secondary_opts])
        return flags if parameter.is_flag else f"{flags} {value}"
    return (value if parameter.required else f"[{value}]") + ("" if parameter.nargs == 1 else "...")
