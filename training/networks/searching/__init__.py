"""The networks of `pretrained-v1`, which work out more inputs by a compiled search."""

from pokerzoo.training.networks.searching import cow_poke, israeli_poker  # noqa: F401 (these register)
