"""Writes a program as a test, or as lines for an existing test."""
