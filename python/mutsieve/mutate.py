"""Makes the mutants of each text it is sent: `mutate FOLDER`. FOLDER, unless empty, has mutmut."""

import sys

from .channel import Channel
from .mutmut_command import collect_rarely, put_first_on_path


def main() -> None:
    channel = Channel()
    put_first_on_path(sys.argv[1])
    collect_rarely()
    # These import libcst, which is on the path only now.
    from .internals.mutmut import Mutmut
    from .mutations import mutated_functions

    mutmut = Mutmut()
    channel.send({})
    channel.serve(
        lambda request: {"functions": mutated_functions(mutmut, request["path"], request["code"])},
        lambda error: {"problem": f"{type(error).__name__}: {error}"},
    )
