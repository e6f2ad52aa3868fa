"""Reads the project's source without importing it. `module` and `suite` hold the two models."""
