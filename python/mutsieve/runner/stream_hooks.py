"""The pytest plugin that stops a stream, and ends each of its trials as soon as that is decided."""

import os
import sys
from collections.abc import Generator
from contextlib import suppress
from time import process_time
from typing import Any, NoReturn

import pytest

from ..internals import freezegun
from ..internals.pytest import prepare_rerun, skip_tracebacks, tear_down
from ..isolation import audit
from ..tracing.calls import CallTracer
from .batch import Batch
from .conditions import Conditions, may_change_the_outcome, name_of
from .loop import can_replace_loop, run_tests
from .observer import Observer, now
from .selection import Selection
from .shortcut import Shortcut
from .stream import Stream
from .trial import Trial

_QUICK_TEST_SECONDS = 0.05
#: Nearly any edit outdates the verdict of a whole run that is longer, whatever it has called.
_LONGEST_TRACED_SECONDS = 0.3


class StreamHooks:
    def __init__(self, stream: Stream) -> None:
        self.conditions = Conditions(stream.channel, stream.timer, stream.start["skip"])
        self.observer: Observer | None = None
        self._stream = stream
        self._config: pytest.Config | None = None
        self._prepared: Trial | None = None
        stream.on_fork = self._prepare

    def _prepare(self) -> None:
        """Sets pytest up for a trial, as soon as there are both."""
        config, trial = self._config, self._stream.trial
        self.conditions.report_next_failure()
        if config is None or trial is None or self._prepared:
            return
        self._prepared = trial
        if "only" in trial.request or trial.request.get("reverse"):
            config.pluginmanager.register(Selection(trial.request))
        if trial.request.get("observe"):
            self.observer = Observer(self._stream.channel)
            config.pluginmanager.register(self.observer)
        if not trial.request.get("explain"):
            skip_tracebacks(config)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.maxfail = 0  # With -x, pytest would tear down the stream's own fixtures.
        self._config = config
        self._prepare()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self) -> Generator[None, Any, None]:
        if self._stream.trial is None and self._stream.goal.get("collection"):
            self._stream.stop()
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, Any, None]:
        """Making the cases of a test is pytest's own work, which tracing would slow down."""
        tracer = self._stream.trial and self._stream.trial.tracer
        if tracer:
            tracer.pause()
        yield
        if tracer:
            tracer.resume()

    @pytest.hookimpl(trylast=True)
    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        trial = self._stream.trial
        if report.failed and trial and self._config and _ends_at_once(trial, self._config):
            trial.end(pytest.ExitCode.INTERRUPTED)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        trial = self._stream.trial
        if trial is None:
            freezegun.remember_module_names()
            for item in session.items:
                with suppress(Exception):
                    _ = item.location  # pytest would work it out again in each fork.
            self._stream.await_goal()
            self._follow_the_baseline(session)
        elif trial.request.get("values"):
            with audit.Unheard():
                trial.add_to_result(values=self._stream.state.values_as_text())
        if not (trial and trial.request.get("observe")):
            # Registered last, so that it encloses what every other plugin does around a test.
            session.config.pluginmanager.register(
                _TestHooks(self._stream, session, self.conditions)
            )
        yield

    @pytest.hookimpl(specname="pytest_runtestloop")
    def pytest_runtestloop_past_independent_tests(self, session: pytest.Session) -> bool | None:
        stream = self._stream
        if stream.trial or not stream.independent or not can_replace_loop(session):
            return None
        run_tests(
            session,
            lambda at: not stream.trial and at < stream.goal["test"] and at in stream.independent,
        )
        return True

    def _follow_the_baseline(self, session: pytest.Session) -> None:
        """Tests are known by their positions, and an order can differ between two collections."""
        names, items = self._stream.start.get("order"), session.items
        if names is None:
            return
        order = {name: position for position, name in enumerate(names)}
        if len(names) != len(items):
            self._stream.channel.send({"type": "mismatch"})
            os._exit(0)
        if len(order) == len(items):
            places = {id(item): order.get(name_of(item), at) for at, item in enumerate(items)}
            items.sort(key=lambda item: places[id(item)])


def _ends_at_once(trial: Trial, config: pytest.Config) -> bool:
    """Whether a failure can end a trial with no teardown, and no hook being asked."""
    if trial.request.get("observe") or may_change_the_outcome(config):
        return False
    return trial.until is not None or not trial.shares_resources


class _TestHooks:
    def __init__(self, stream: Stream, session: pytest.Session, conditions: Conditions) -> None:
        self._stream = stream
        self._conditions = conditions
        self._session = session
        self._positions = {id(item): at for at, item in enumerate(session.items)}
        self._reached = -1
        self._started = process_time()
        self._is_repeating = False
        self._shortcut: Shortcut | None = None
        self._has_failed_in_shortcut = False
        # What the trial's tests did besides changing the state: to their parameters, and warnings.
        self._effects: list[int] = []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, Any, None]:
        stream, position = self._stream, self._positions.get(id(item), -1)
        if stream.trial is None and position >= stream.goal["test"]:
            stream.stop(position)
        if stream.is_leaving:
            pytest.exit("mutsieve needs no more of this run")
        if stream.trial and stream.trial.tracer and "batch" in stream.trial.request:
            self._run_batch(stream.trial, stream.trial.tracer)
        started, trial = now(), stream.trial
        if trial and trial.tracer:
            trial.tracer.pause()
            is_long = process_time() - self._started > _LONGEST_TRACED_SECONDS
            if is_long and trial.first_test is None:
                trial.tracer.give_up()
        outcome = yield
        if self._is_repeating or outcome.excinfo or (trial and trial.pid != os.getpid()):
            return
        if self._session.testsfailed:
            if trial and _ends_at_once(trial, item.config):
                self._fail(trial, item, nextitem, now() - started)
            if trial and trial.shares_resources and trial.until is not None:
                trial.end(0, refused="a hook decides the outcome, and the fixtures are shared")
            self._session.shouldfail = "stopping at the first failure"
        elif trial and self._has_failed_in_shortcut:
            trial.end(0, isUnclear=True)
        elif trial and trial.until is not None:
            self._note_parameters(item)
            if position >= trial.until:
                self._pass(trial)

    @pytest.hookimpl(specname="pytest_runtest_protocol", tryfirst=True)
    def pytest_runtest_protocol_by_shortcut(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        """pytest itself runs the test again if it fails here."""
        trial = self._stream.trial
        if not (trial and trial.request.get("mayUseShortcut")) or self._is_repeating:
            return None
        shortcut = self._shortcut = self._shortcut or Shortcut(item.config)
        if name_of(item) not in self._stream.quick_tests or not shortcut.is_open_to(item):
            return None
        self._reached = self._positions.get(id(item), -1)
        if trial.tracer:
            trial.tracer.resume()
        ending = shortcut.run(item, nextitem)
        is_torn_down = tear_down(self._session, keeping=nextitem)
        if trial.tracer:
            trial.tracer.pause()
        if ending == "unclear" or not is_torn_down:
            trial.end(0, isUnclear=True)
        self._has_failed_in_shortcut = ending != "passed"
        prepare_rerun(item)
        return ending == "passed" or None

    def _run_batch(self, trial: Trial, tracer: CallTracer) -> None:
        if self._is_repeating:
            return
        self._is_repeating = True
        Batch(self._stream, trial, self._session, self._conditions).run(tracer)

    def _traced(self) -> Generator[None, Any, None]:
        tracer = self._stream.trial and self._stream.trial.tracer
        if tracer:
            tracer.resume()
        yield
        if tracer:
            tracer.pause()

    pytest_runtest_setup = pytest_runtest_call = pytest.hookimpl(hookwrapper=True, trylast=True)(
        _traced
    )

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._reached = self._positions.get(id(item), -1)
        yield from self._traced()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None, Any, None]:
        yield from self._traced()

    def pytest_warning_recorded(self) -> None:
        if self._stream.trial:
            self._effects.append(0)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        outcome = yield
        if fixturedef.scope != "function" and outcome.excinfo is None:
            self._stream.state.add_fixture(request, outcome.get_result())
            if self._stream.trial is None:
                request.addfinalizer(self._before_shared_teardown)

    def _before_shared_teardown(self) -> None:
        """A fork must not drop a database, or stop a server, that the stream goes on using."""
        trial = self._stream.trial
        if trial is None or trial.until is None or not trial.shares_resources:
            return
        if trial.has_reported or self._session.testsfailed:
            trial.end(1 if self._session.testsfailed else 0)
        if self._reached < (trial.first_test or 0):
            trial.end(0, refused="a shared fixture has to be set up again")
        self._pass(trial, tears_down=False)

    def _note_parameters(self, item: pytest.Item) -> None:
        with audit.Unheard():
            if (parameters := self._stream.state.of_parameters(item)) is not None:
                self._effects.append(parameters)

    def _pass(self, trial: Trial, tears_down: bool = True) -> NoReturn:
        tracer = trial.stop_tracing()
        self._stream.timer.pause()
        with audit.Unheard():
            state = hash((self._stream.state.digest(), *self._effects))
            if tracer and "swap" in trial.request and len(sys._current_frames()) == 1:
                trial.add_to_result(
                    isContained=not self._stream.state.misses_state_of(tracer.codes)
                )
        self._leave(trial, 0, tears_down, reached=self._reached, state=str(state))

    def _fail(
        self, trial: Trial, item: pytest.Item, following: pytest.Item | None, seconds: float
    ) -> NoReturn:
        """Runs the test again, to expose a flaky one. The mutant's earlier tests go before it.

        The stream ran those with no mutant. Had they left something in a library or in C that this
        test reads, it would pass once the mutant has written that too.
        """
        trial.stop_tracing()
        earlier = [self._session.items[at] for at in trial.request.get("replay", [])]
        if earlier and not tear_down(self._session, keeping=earlier[0]):
            earlier = []
        if self._has_failed_in_shortcut and not earlier:
            self._leave(trial, 1, repeats=True)
        if not trial.request.get("repeat") or not (earlier or seconds < _QUICK_TEST_SECONDS):
            self._leave(trial, 1)
        self._is_repeating = True
        chain = [*earlier, item, following]
        for index, each in enumerate(chain[:-1]):
            prepare_rerun(each)
            failures = self._session.testsfailed
            item.config.hook.pytest_runtest_protocol(item=each, nextitem=chain[index + 1])
        self._leave(trial, 1, repeats=self._session.testsfailed > failures)

    def _leave(
        self, trial: Trial, code: int, tears_down: bool = True, **fields: object
    ) -> NoReturn:
        trial.report(**fields)
        if tears_down and trial.shares_resources:
            self._stream.timer.outside_tests()
            tear_down(self._session)  # It ends at the first fixture that is the stream's.
        os._exit(code)
