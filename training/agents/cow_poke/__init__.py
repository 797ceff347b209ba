"""The scripted players of Cow Poke."""
