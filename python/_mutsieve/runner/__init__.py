"""Runs pytest for mutsieve: in this process, or in forks of it."""
