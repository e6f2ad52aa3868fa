"""Ranks the patches to one file at a time, knowing all the project's files."""

from _mutsieve.channel import Channel


def main() -> None:
    channel = Channel()
    channel.request()
    while (request := channel.receive()) is not None:
        channel.send({"ranks": [None for _ in request["patches"]]})
