from argparse import ArgumentParser

from mutsieve.internals.argparse import actions_of


def test_a_parser_tells_its_arguments():
    parser = ArgumentParser(add_help=False)
    added = [parser.add_argument("file"), parser.add_argument_group().add_argument("--all")]

    assert actions_of(parser) == added
    assert actions_of(object()) == []
