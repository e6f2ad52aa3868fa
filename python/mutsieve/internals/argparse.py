"""The private part of argparse that mutsieve uses."""

from argparse import Action, ArgumentParser


def actions_of(parser: ArgumentParser) -> list[Action]:
    """A parser's arguments and options, in the order in which they were added."""
    return list(getattr(parser, "_actions", ()))
