"""Experiments with many runs: sweeps, their results and curves, reports, and the benchmark."""
