"""Runs pytest for mutsieve: `plain` as it is, `observed` test by test, and `stream` in forks."""
