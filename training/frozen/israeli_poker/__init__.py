"""The searches of `search-v0` and `pretrained-v1` in Israeli Poker."""
