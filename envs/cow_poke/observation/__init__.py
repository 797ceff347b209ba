"""What a seat is given: the raw observation, and features of it."""
