"""What runs any game: tables, the loops over them, and positions."""
