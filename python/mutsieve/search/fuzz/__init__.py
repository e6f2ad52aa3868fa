"""Searches for inputs that crash a function."""
