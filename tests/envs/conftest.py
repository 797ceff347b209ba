import pytest
from env_kit.random_play import MODULES

_TABLES = {
    "cow_poke": ("cow_poke", {}),
    "cow_poke_match": (
        "cow_poke",
        {"num_players": 4, "limit": "pot", "stack": 60, "max_quiet_sows": 2, "hands": 3},
    ),
    "israeli_poker": ("israeli_poker", {}),
    "israeli_poker_match": ("israeli_poker", {"hidden_row": 4, "hands": 2}),
}


@pytest.fixture(params=MODULES)
def module(request):
    """Each game's public module."""
    return MODULES[request.param]


@pytest.fixture(params=_TABLES)
def variant(request):
    """A public module and options: each game by default, and as a match."""
    game, options = _TABLES[request.param]
    return MODULES[game], options
