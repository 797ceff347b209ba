import re

import pytest
import typer
from typer.testing import CliRunner

from pokerzoo.cli import app


def help_of(*command):
    return CliRunner().invoke(app, [*command, "--help"], prog_name="pokerzoo").output


@pytest.mark.parametrize("name", ["", *typer.main.get_command(app).commands])
def test_no_help_page_shows_a_python_type_or_doubled_brackets(name):
    page = help_of(*name.split())
    assert re.search(r"--help +Show this message", page)
    assert not re.search(r"<[\w\[\] ]+>|\[\[|\{\w+\.*\}|\.\.\.\]?\.\.\.", page)


def test_help_writes_arguments_and_options_as_they_are_typed():
    page = help_of("play")
    assert "Usage: pokerzoo play [OPTIONS] GAME [AGENT]...\n" in page
    assert re.search(r"--seat N +Your seat, counted from 0\. +\[default: 0\]", page)
    assert re.search(r"--web +Study the hands", help_of("replay"))
    assert re.search(r"serve +Play, or watch agents play, in the browser\.", help_of())
