"""Finds inputs that crash a function."""
