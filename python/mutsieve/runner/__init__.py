"""Runs a suite through its driver: as a trial, an observed run, or a stream that forks."""
