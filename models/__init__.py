"""Trained checkpoints, loaded by the agent name `pretrained`."""
