import pytest
from training_help import tiny_config

from pokerzoo.training.train import train


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """A finished run of Cow Poke. Tests must not change it."""
    folder = tmp_path_factory.mktemp("runs") / "mön run"
    train(tiny_config("cow_poke"), folder)
    return folder
