"""The adapters, shared by all games: each presents the compiled rules through one API."""
