"""Runs programs in a confined process, under the project's driver or directly."""
