"""The searches of `search-v0`, `search-v1`, `pretrained-v1` and `pretrained-v2` in Cow Poke."""
