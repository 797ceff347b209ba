"""The scripted players of Israeli Poker."""
