"""The pytest plugin that takes a process through its trial.

With no trial at the start, the process stops just before the first of the project's sources is
imported and forks for each request. A fork that was asked to `enter` stops again after collection.
Its own forks may `stay` for further trials, while the tests leave no trace in the project's state.
"""

import linecache
import os
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from _mutsieve.bootstrap import guard
from _mutsieve.channel import Channel, Message
from _mutsieve.runner import economies
from _mutsieve.runner.execution import Execution
from _mutsieve.runner.import_gate import ImportGate
from _mutsieve.runner.limits import Limits
from _mutsieve.runner.monorepo import keep_packages_visible
from _mutsieve.runner.observer import Observer
from _mutsieve.runner.options import neutralised
from _mutsieve.runner.recorder import Recorder
from _mutsieve.runner.selection import Collected, Narrowing
from _mutsieve.runner.state import StateReader
from _mutsieve.runner.swap import CannotSwapError, LiveFunctions, Swap
from _mutsieve.runner.trial import Trial
from _mutsieve.runner.zygote import Zygote, is_busy


def _identify_worker(config: Any) -> None:
    """Gives fixtures the id that xdist would. Earlier hooks must not take us for a worker."""
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        count = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
        config.workerinput = {"workerid": worker, "workercount": count, "testrunuid": worker}
        config.workeroutput = {}


class Session:
    def __init__(
        self, channel: Channel, limits: Limits, recorder: Recorder | None, trial: Trial | None
    ) -> None:
        self._channel = channel
        self._limits = limits
        self._recorder = recorder
        self._trial = trial
        self._is_fork = False
        self._is_entering = False
        self._pid = os.getpid()
        self._config: pytest.Config | None = None
        self._observer: Observer | None = None
        self._execution = Execution(limits, StateReader(guard().control.copy))
        self._result: Message = {"failed": None}
        if trial is None:
            economies.remember_introspection()
            self._zygote = Zygote(channel)
            self._gate = ImportGate(guard().control, self._serve_before_import)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, args: list[str]
    ) -> Generator[None, Any, None]:
        args[:] = neutralised(args)
        keep_packages_visible()
        early_config.known_args_namespace.cov_source = []
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.maxfail = 0
        if getattr(config.option, "hypothesis_seed", "") is None:
            config.option.hypothesis_seed = (
                "0"  # The same examples each time give the same verdict.
            )
        config.pluginmanager.register(self._execution)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._config = session.config
        self._prepare_pytest()

    def _prepare_pytest(self) -> None:
        config, trial = self._config, self._trial
        if config is None or trial is None:
            return
        if trial.only_collect is not None or trial.skip:
            config.pluginmanager.register(Narrowing(trial.only_collect, trial.skip))
        if not trial.explain:
            economies.skip_explanations(config)
        self._observe(config, trial)

    def _observe(self, config: pytest.Config, trial: Trial) -> None:
        if trial.observe:
            self._observer = Observer(self._channel, self._recorder)
            config.pluginmanager.register(self._observer)

    def _fork_for_trial(self, ready: Message) -> Trial:
        self._limits.lift()
        request = self._zygote.serve(ready)
        self._is_fork, self._pid = True, os.getpid()
        trial = self._begin(request)
        if not (self._is_entering or trial.observe):
            economies.lighten_fork()
        return trial

    def _begin(self, request: Message) -> Trial:
        self._is_entering = request["type"] == "enter"
        self._trial = trial = Trial.read(request["trial"])
        guard().set_policy(trial.guard)
        self._limits.apply(trial.limits)
        if trial.trace:
            self._recorder = Recorder(guard())
        return trial

    def _serve_before_import(self) -> Trial:
        self._gate.remove()
        if self._gate.was_bypassed():
            self._zygote.refuse("the project is imported before pytest starts")
        trial = self._fork_for_trial({})
        self._prepare_pytest()
        return trial

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        trial = self._trial or self._serve_before_import()
        _identify_worker(session.config)
        economies.skip_shrinking(session.items)
        if self._is_fork:
            economies.remember_hooks(session)
        collected = Collected(session.items)
        # A zygote may have tried a file before any trial could tell it to skip that one.
        uncollectable = [name for name in self._execution.uncollectable if name not in trial.skip]
        if uncollectable and not trial.observe:
            self._result = {"failed": uncollectable[0]}
        elif self._is_entering:
            self._serve_after_collection(session, collected)
        else:
            self._run(session, collected.chosen(trial), trial, None)
        if self._is_fork:
            is_empty = not session.items and trial.only_collect is None
            self.finish(pytest.ExitCode.NO_TESTS_COLLECTED if is_empty else pytest.ExitCode.OK)
        return True

    def _serve_after_collection(self, session: pytest.Session, collected: Collected) -> None:
        """Returns in a fork, after its last trial."""
        economies.warm_libraries()
        economies.warm_tests(session.items)
        live = LiveFunctions(guard().control.copy)
        pristine = self._execution.state()
        trial = self._fork_for_trial({"state": pristine})
        self._observe(session.config, trial)
        while True:
            try:
                swap = Swap(live, trial.swap) if trial.swap else None
            except CannotSwapError as error:
                self._result = {"failed": None, "refused": str(error)}
                break
            self._run(session, collected.chosen(trial), trial, swap)
            if not self._may_stay(trial, swap, pristine):
                break
            request = self._stay()
            if request is None or request["type"] == "leave":
                self._execution.tear_down(session)
                os._exit(0)
            trial = self._begin(request)
        self._execution.tear_down(session)

    def _may_stay(self, trial: Trial, swap: Swap | None, pristine: str) -> bool:
        if (
            not (trial.stay and swap and swap.is_reversible)
            or os.getpid() != self._pid
            or is_busy()
            or self._limits.is_memory_used_up()
        ):
            return False
        is_decided = self._result["failed"] is None or self._result.get("recheck") == "confirmed"
        return (
            is_decided and self._result.get("state") == pristine and not self._result.get("doubt")
        )

    def _stay(self) -> Message | None:
        """Ends this trial, and waits for another in the same process."""
        self._limits.lift()
        self._report({"stays": True})
        linecache.clearcache()  # It may hold the mutated file.
        return self._channel.receive()

    def _run(
        self, session: pytest.Session, items: list[pytest.Item], trial: Trial, swap: Swap | None
    ) -> None:
        if swap:
            swap.apply()
        if self._observer:
            self._observer.collected(session.config, len(items))
        if self._is_fork and not trial.observe:
            self._result = self._execution.run_in_fork(items, trial, swap)
        else:
            self._result = self._execution.run_in_place(items, trial)

    def _report(self, more: Message) -> None:
        if self._observer:
            self._observer.finish()
        with suppress(OSError):
            self._channel.send({"type": "result", **self._result, **more})

    def finish(self, code: int) -> None:
        """Sends the result. A fork ends here: its parent owns what pytest set up."""
        if os.getpid() == self._pid:  # A test's own fork may have run on through pytest.
            self._report({})
        if self._is_fork:
            os._exit(code)
