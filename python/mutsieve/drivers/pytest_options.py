"""Switches off what must not decide a verdict: coverage, xdist, random order and earlier runs.

The plugins stay loaded. Their options are changed after pytest has parsed them, so that no option
of the project's own is mistaken for one of theirs.
"""

from collections.abc import Generator
from typing import Any

import pytest

# By plugin: the value that each of its options is given.
_OVERRIDES: dict[str, dict[str, object]] = {
    "cacheprovider": {"lf": False, "failedfirst": False, "newfirst": False},
    "stepwise": {"stepwise": False, "stepwise_skip": False, "stepwise_reset": False},
    "debugging": {"usepdb": False, "trace": False},
    "xdist": {"numprocesses": 0, "dist": "no", "tx": [], "distload": False, "looponfail": False},
    "pytest_cov": {"cov_source": []},
    "pytest-testmon": {"testmon": False, "testmon_noselect": False, "testmon_nocollect": False},
}
_FLAGS = ("--no-cov", "--no-cov-on-fail", "--cov-branch", "--cov-append", "--cov-reset")
_WITH_VALUE = (
    *("--cov", "--cov-report", "--cov-config", "--cov-fail-under", "--cov-context"),
    *("-n", "--numprocesses", "--maxprocesses", "--dist", "--max-worker-restart"),
)


def _name_of(argument: str) -> str:
    return "-n" if argument[:2] == "-n" else argument.partition("=")[0]


def without_options(arguments: list[str], dropped: set[str]) -> list[str]:
    """`arguments` less some options, each with its value."""
    kept: list[str] = []
    value_may_follow = False
    for argument in arguments:
        is_value = value_may_follow and not argument.startswith("-")
        value_may_follow = argument in dropped and argument in _WITH_VALUE
        if not is_value and argument not in dropped:
            kept.append(argument)
    return kept


def _override(config: pytest.Config, options: Any) -> None:
    for plugin, values in _OVERRIDES.items():
        if config.pluginmanager.has_plugin(plugin):
            vars(options).update((name, v) for name, v in values.items() if hasattr(options, name))


class NeutralOptions:
    """A pytest plugin."""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, parser: pytest.Parser, args: list[str]
    ) -> Generator[None, Any, None]:
        _override(early_config, early_config.known_args_namespace)  # Coverage starts this early.
        yield
        # The settings may ask for coverage or xdist where neither is installed.
        needless = {each for each in args if _name_of(each) in (*_FLAGS, *_WITH_VALUE)}
        if needless:
            unknown = parser.parse_known_and_unknown_args(args)[1]
            args[:] = without_options(args, needless.intersection(unknown))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        options = config.option
        _override(config, options)
        # A seed that the project has chosen gives the same order each time, and stays.
        if getattr(options, "randomly_seed", 0) in ("default", "last"):
            options.randomly_seed, options.randomly_reorganize = 0, False
        if str(getattr(options, "random_order_seed", "")).startswith("default:"):
            options.random_order_enabled, options.random_order_bucket = False, "default:none"
        if getattr(options, "hypothesis_seed", "") is None:
            options.hypothesis_seed = "0"
        yield
