"""Cow Poke: six-card stud in which the face-up cards are won by mancala sowing."""
