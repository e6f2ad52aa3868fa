"""Searches for a program that tells a mutant from the original."""
