"""Takes out the pytest options that must not break or decide a verdict."""

# Options whose value may be the next argument.
_WITH_VALUE = frozenset(
    {
        *("--cov", "--cov-report", "--cov-config", "--cov-fail-under", "--cov-context"),
        *("--cov-precision", "-n", "--numprocesses", "--maxprocesses", "--dist", "--tx"),
        *("--max-worker-restart", "--randomly-seed", "--random-order-bucket"),
        *("--random-order-seed", "--maxfail", "--lfnf", "--last-failed-no-failures"),
    }
)
_PREFIXES = (
    "--cov-",
    "--no-cov",
    "--randomly-",
    "--random-order",
    "--testmon",
    "--stepwise",
    "--sw",
)
_FLAGS = frozenset(
    {
        *("-d", "-f", "--looponfail", "--pdb", "--trace", "--lf", "--last-failed", "--ff"),
        *("--failed-first", "--nf", "--new-first"),
    }
)


def neutralised(arguments: list[str]) -> list[str]:
    """`arguments` without coverage, xdist, random order, the debugger and last-run state."""
    kept: list[str] = []
    value_may_follow = False
    for argument in arguments:
        is_value = value_may_follow and not argument.startswith("-")
        value_may_follow = argument in _WITH_VALUE
        is_dropped = (
            argument.partition("=")[0] in _WITH_VALUE
            or argument in _FLAGS
            or argument.startswith(_PREFIXES)
            or (argument.startswith("-n") and argument[2:].lstrip("=").isalnum())
        )
        if not (is_value or is_dropped):
            kept.append(argument)
    return kept
