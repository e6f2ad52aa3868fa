"""Keeps the project's code from harming the machine, or outliving its run."""
