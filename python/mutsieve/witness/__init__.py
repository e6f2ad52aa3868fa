"""Finds calls that tell a mutant from the original, and writes them as tests."""
