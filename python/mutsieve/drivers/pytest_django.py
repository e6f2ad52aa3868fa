"""A pytest plugin that applies the settings of a project's TEST_RUNNER.

pytest-django ignores that class, though it is where a project replaces live services with fakes.
"""

from importlib import import_module


def pytest_sessionstart() -> None:
    utils, usual = import_module("django.test.utils"), import_module("django.test.runner")
    kind = utils.get_runner(import_module("django.conf").settings)
    if kind is not usual.DiscoverRunner and issubclass(kind, usual.DiscoverRunner):
        kind(interactive=False).setup_test_environment()
        # pytest-django sets up Django's own part, which refuses to be set up twice.
        utils.teardown_test_environment()
