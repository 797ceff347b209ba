"""Showing a table to people, as text, SVG or pixels.

A `View` is a table with what one seat cannot see wiped out. Each game's `wording.py` puts a view
into words, and its `drawing.py` turns one into a `Scene`, from which every picture is made.
"""

from pokerzoo.envs.drawing.scene import Scene
from pokerzoo.envs.drawing.view import View

__all__ = ["Scene", "View"]
