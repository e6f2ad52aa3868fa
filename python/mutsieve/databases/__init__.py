"""Gives the tests copies of the databases that they connect to."""
