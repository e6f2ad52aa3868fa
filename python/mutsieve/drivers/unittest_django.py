"""Switches off what must not decide a verdict in Django's runner, and keeps workers apart."""

import os
import sys
from collections.abc import Callable
from os import getpid
from typing import Any

from ..import_hooks import after_import

# With no prompt, Django replaces the test database that a killed run has left.
_OVERRIDES = {"parallel": 0, "interactive": False, "pdb": False}


def _name_databases_for_this_worker() -> None:
    """`judge/execute/pool.ts` sets the variable, which pytest-django reads to the same end."""
    if suffix := os.environ.get("TOX_PARALLEL_ENV"):
        for connection in sys.modules["django.db"].connections.all():
            settings = connection.settings_dict
            if connection.vendor not in ("sqlite", "postgresql") and settings["NAME"]:
                name = settings["TEST"].get("NAME") or f"test_{settings['NAME']}"
                settings["TEST"]["NAME"] = f"{name}_{suffix}"


class DjangoRunner:
    """What is known of Django's runner, if the project's command uses it."""

    def __init__(self, before_discovery: Callable[[], None]) -> None:
        #: Whether any failed test is known to fail the command.
        self.is_strict = False
        #: The process that has made the test databases. Its forks must not drop them.
        self.databases_pid: int | None = None
        self._before_discovery = before_discovery
        after_import("django.test.runner", self._adapt)

    def _adapt(self, module: Any) -> None:
        base = module.DiscoverRunner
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
