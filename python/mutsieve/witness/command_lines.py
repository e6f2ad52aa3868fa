"""Makes up command lines from what an argparse parser accepts."""

import argparse
import random

from ..internals.argparse import actions_of


def _is_named(action: argparse.Action, texts: set[str]) -> bool:
    return not texts.isdisjoint([*action.option_strings, *map(str, action.choices or ())])


def command_line(parser: argparse.ArgumentParser, texts: set[str], rng: random.Random) -> list[str]:
    """Favours the options that `texts` name, as a large parser has too many to try at random."""
    words: list[str] = []
    named = [action for action in actions_of(parser) if _is_named(action, texts)]
    for action in actions_of(parser):
        odds = 0.8 if action in named else 0.03 if named else 0.3
        if action.option_strings and not action.required and rng.random() > odds:
            continue
        if action.default == argparse.SUPPRESS and action.nargs == 0:
            continue
        words += [rng.choice(action.option_strings)] if action.option_strings else []
        if action.nargs != 0:
            values = [*(action.choices or ("1", "2"))]
            is_refused = action.option_strings and rng.random() < 0.15
            words.append("abc" if is_refused else str(rng.choice(values)))
        if isinstance(action.choices, dict) and isinstance(
            inner := action.choices.get(words[-1]), argparse.ArgumentParser
        ):
            return words + command_line(inner, texts, rng)
    return words
