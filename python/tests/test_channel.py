import json
import subprocess
import sys

SERVER = """
import os, sys
os.dup2(1, 3)
os.dup2(2, 1)
from mutsieve.channel import Channel

def answer(request):
    print("noise")
    return {"share": 6 // request["n"], "stdin": sys.stdin.read()}

Channel().serve(answer, lambda error: {"problem": type(error).__name__})
"""


def test_each_request_is_answered_whatever_the_one_before_did(pytestconfig):
    requests = "".join(json.dumps({"n": n}) + "\n" for n in (2, 0, 3))
    replies = subprocess.run(
        [sys.executable, "-c", SERVER],
        input=requests,
        capture_output=True,
        text=True,
        cwd=pytestconfig.rootpath,
    ).stdout

    assert [*map(json.loads, replies.splitlines())] == [
        {"share": 3, "stdin": ""},
        {"problem": "ZeroDivisionError"},
        {"share": 2, "stdin": ""},
    ]
