"""The examples in the source, run by the installed name, as Numba's cache requires."""

import doctest
import importlib

import pytest
from env_kit.processes import ROOT

PACKAGES = {"app": "pokerzoo", "envs": "pokerzoo.envs", "training": "pokerzoo.training"}


def modules_with_examples():
    for folder, package in PACKAGES.items():
        for path in sorted((ROOT / folder).rglob("*.py")):
            if ">>> " in path.read_text(encoding="utf-8"):
                parts = path.relative_to(ROOT / folder).with_suffix("").parts
                yield ".".join([package, *parts]).removesuffix(".__init__")


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_examples(name):
    failed, attempted = doctest.testmod(importlib.import_module(name), verbose=False)
    assert failed == 0 < attempted
