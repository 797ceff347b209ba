"""What the tests of the environments, and the soak script, have in common."""
