"""Switches off what must not decide a verdict in Django's runner, and keeps workers apart."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from os import getpid
from typing import Any

_RUNNER_MODULE = "django.test.runner"
# With no prompt, Django replaces the test database that a killed run has left.
_OVERRIDES = {"parallel": 0, "interactive": False, "pdb": False}


def _name_databases_for_this_worker() -> None:
    """`judge/execute/pool.ts` sets the variable, which pytest-django reads to the same end."""
    if suffix := os.environ.get("TOX_PARALLEL_ENV"):
        for connection in sys.modules["django.db"].connections.all():
            settings = connection.settings_dict
            if connection.vendor != "sqlite" and settings["NAME"]:
                name = settings["TEST"].get("NAME") or f"test_{settings['NAME']}"
                settings["TEST"]["NAME"] = f"{name}_{suffix}"


class DjangoRunner:
    """An import hook, since Django may be imported only when the project's command does so."""

    def __init__(self, before_discovery: Callable[[], None]) -> None:
        #: Whether any failed test is known to fail the command.
        self.is_strict = False
        #: The process that has made the test databases. Its forks must not drop them.
        self.databases_pid: int | None = None
        self._before_discovery = before_discovery

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _RUNNER_MODULE else None
        if spec:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_adapt(module: Any) -> None:
                execute(module)
                self._adapt(module.DiscoverRunner)

            loader.exec_module = execute_and_adapt
        return spec

    def _adapt(self, base: Any) -> None:
        build_suite, setup_databases = base.build_suite, base.setup_databases

        def set_up_own_databases(runner: Any, **options: object) -> object:
            self.databases_pid = getpid()
            return setup_databases(runner, **options)

        def build_serial_suite(runner: Any, *labels: object, **options: object) -> object:
            vars(runner).update(_OVERRIDES)
            # A seed that the project has chosen gives the same order each time, and stays.
            if getattr(runner, "shuffle", False) is None:
                runner.shuffle = False
            is_command = "django.core.management.commands.test" in sys.modules
            self.is_strict = is_command and type(runner).suite_result is base.suite_result
            _name_databases_for_this_worker()
            self._before_discovery()
            return build_suite(runner, *labels, **options)

        base.build_suite, base.setup_databases = build_serial_suite, set_up_own_databases
