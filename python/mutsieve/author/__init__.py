"""Reads, measures and runs what a model has written."""
