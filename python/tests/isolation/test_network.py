import socket
import sys
from types import SimpleNamespace

import pytest

from mutsieve.isolation.guard import Guard
from mutsieve.isolation.network import NetworkGuard

pytestmark = pytest.mark.usefixtures("listeners")


def start(control, **policy):
    control.settings["guard"] |= policy
    NetworkGuard(Guard(control)).start()


def announce_connection(address, kind=socket.SOCK_STREAM):
    sys.audit("socket.connect", SimpleNamespace(type=kind), address)


def test_servers_go_by_the_names_that_the_tests_use(control):
    start(control)
    sys.audit("socket.bind", None, ("localhost", 8000))
    sys.audit("socket.getaddrinfo", "Cache", 6379, 0, 0, 0)
    for address in [("192.0.2.1", 6379), ("::1", 80), b"/srv/socket", f"{control.copy}/socket"]:
        announce_connection(address)
    announce_connection(("192.0.2.1", 53), socket.SOCK_DGRAM)
    assert control.events() == [
        ["bind", "port 8000"],
        ["connect", "cache:6379"],
        ["connect", "localhost:80"],
        ["connect", "/srv/socket"],
    ]


def test_a_mutant_reaches_only_listed_servers_and_new_local_ones(control):
    start(control, servers=["192.0.2.1:25", "localhost:1"], localPorts=[1, 2])
    for address in [("192.0.2.1", 25), ("127.0.0.1", 1), ("127.0.0.1", 3)]:
        announce_connection(address)
    for address in [("192.0.2.1", 26), ("127.0.0.1", 2)]:
        with pytest.raises(PermissionError):
            announce_connection(address)
