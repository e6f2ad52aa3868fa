import asyncio
import contextlib
import ctypes
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading

import pytest

from mutsieve.isolation.confined import ConfinedFork, Ending, ServingFork, call_confined


def run(work, cpu_seconds=30, wall_seconds=60):
    return call_confined(work, cpu_seconds, wall_seconds)


def test_a_fork_keeps_its_state_between_requests_and_shares_none():
    seen = []

    def answer(request):
        seen.append(len(request["text"]))
        return {"seen": seen, "text": request["text"], "folder": os.getcwd()}

    fork = ConfinedFork(lambda _: answer)
    first, second = fork.ask({"text": "a"}, 60), fork.ask({"text": "é" * 100_000}, 60)
    assert (first["seen"], second["seen"], second["text"]) == ([1], [1, 100_000], "é" * 100_000)
    assert os.path.isdir(first["folder"])
    fork.close()
    assert seen == []
    assert not os.path.exists(first["folder"])


def test_tells_the_code_of_an_exit():
    ending = run(lambda _: os._exit(3))
    assert (ending, ending.is_timeout) == (Ending(3, []), False)


def test_tells_where_a_signal_ended_it():
    def crash(_):
        ctypes.string_at(0)

    ending = run(crash)
    assert (ending.code, ending.is_timeout) == (-signal.SIGSEGV, False)
    assert [name for _, _, name in ending.stack[-2:]] == ["crash", "string_at"]


def test_ends_work_that_is_busy_or_blocked_for_too_long():
    def spin(_):
        while True:
            pass

    busy = run(spin, cpu_seconds=0.05)
    blocked = run(lambda _: threading.Event().wait(), wall_seconds=0.05)
    assert (busy.code, busy.is_timeout) == (-signal.SIGPROF, True)
    assert (blocked.code, blocked.is_timeout) == (-signal.SIGKILL, True)


def test_shows_our_own_errors_but_no_output_of_the_work(capfd):
    def fail(_):
        os.write(1, b"noise")
        os.write(2, b"noise")
        raise KeyError("a fault")

    assert run(fail) == Ending(1, [])
    output, errors = capfd.readouterr()
    assert (output, errors[:9], errors[-20:]) == ("", "Traceback", "KeyError: 'a fault'\n")


def attempted(attempt):
    def work(sandbox):
        try:
            attempt()
        except (OSError, sqlite3.Error, MemoryError):
            return {"works": False, "refusals": sandbox.refusals}
        return {"works": True, "refusals": sandbox.refusals}

    reply = run(work)
    return reply["works"], reply["refusals"]


def test_lets_the_work_use_its_folder_threads_and_asyncio():
    assert attempted(lambda: open("note", "w").close()) == (True, [])
    assert attempted(lambda: asyncio.run(asyncio.to_thread(int))) == (True, [])


def test_refuses_writes_elsewhere_and_processes(tmp_path):
    note, database = tmp_path.resolve() / "note", tmp_path / "db"
    assert attempted(lambda: note.write_text("")) == (False, [f"a write to {note}"])
    assert not attempted(lambda: sqlite3.connect(database).execute("create table t(a)"))[0]
    assert list(tmp_path.iterdir()) == []
    refused = (False, ["to start or signal a process"])
    assert attempted(lambda: subprocess.run(["true"])) == refused


def test_refuses_new_connections_and_cuts_inherited_ones():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        assert attempted(lambda: socket.create_connection(address)) == (False, ["the network"])
    near, far = socket.socketpair()
    with near, far:
        attempted(lambda: os.write(near.fileno(), b"x"))
        far.setblocking(False)
        with pytest.raises(BlockingIOError):
            far.recv(1)


def test_limits_memory_where_the_system_can():
    assert attempted(lambda: bytes(2 << 30)) == (sys.platform != "linux", [])


def test_a_proxy_is_the_one_socket_that_stays_open(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def attempt(request):
        with contextlib.suppress(PermissionError), socket.socket(socket.AF_UNIX) as client:
            client.connect(os.path.join(here, request["name"]))
            return {"isOpen": True}
        return {"isOpen": False, "inC": ctypes.CDLL(None).socket(socket.AF_INET, 1, 0)}

    with socket.socket(socket.AF_UNIX) as proxy, socket.socket(socket.AF_UNIX) as other:
        here = os.getcwd()
        for server, name in ((proxy, "p"), (other, "o")):
            server.bind(name)
            server.listen()
        fork = ServingFork(lambda _, serve: serve(attempt), proxy=os.path.join(here, "p"))
        assert fork.ask({"name": "p"}, 60) == {"isOpen": True}
        assert fork.ask({"name": "o"}, 60) == {"isOpen": False, "inC": -1}
        fork.close()
