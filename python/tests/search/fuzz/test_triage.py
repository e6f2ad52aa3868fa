import pytest


@pytest.mark.parametrize(
    ("source", "doubt"),
    [
        ("def f(text: str): int(text)", "something that it calls refused the value"),
        ("def f(table: dict[str, int]): table['a']", "the dictionary given lacks a key"),
        ("def f(x: float): x == x and round(x)", "it takes infinity or NaN"),
        ("def f(n: int): n > 0 and f(n - 1)", "it takes a large number"),
        ("def f(n: int): __import__('sys').exit(n)", "it ends the program"),
        ("import typing\ndef f(file: typing.TextIO): file.read()[0]", "an argument was a stand-in"),
        ("def f(text: str): max(text)", None),
        ("def f(text: str): text.isdigit() and int(text)", None),
    ],
)
def test_gives_the_reason_to_doubt_a_failure(fuzz, source, doubt):
    assert [each["doubt"] for each in fuzz(source, calls=21)["findings"]] == [doubt]


@pytest.mark.parametrize(
    "source",
    [
        "def f(n: int): assert n > 0",
        "def f(n: int):\n if n < 0: raise KeyError(n)",
        "def f(items: list[int]):\n ':raises LookupError: if there are none'\n items[0]",
    ],
)
def test_a_deliberate_or_documented_error_is_a_rejection(fuzz, source):
    reply = fuzz(source, calls=6)
    assert (reply["findings"], reply["failed"], reply["ignored"]) == ([], 0, 0)
    assert reply["rejected"] > 0


def test_wrong_guesses_at_types_are_no_failures(fuzz):
    reply = fuzz("def f(left, right): left.upper() + right")
    assert (reply["findings"], reply["failed"]) == ([], 0)
    assert reply["returned"] > 20


@pytest.mark.parametrize(
    ("source", "obstacle"),
    [
        (
            "def f(thing): thing.spin()",
            "no argument types that it takes were found; add type hints",
        ),
        ("def f(): open('absent')", "it needs something outside itself (FileNotFoundError)"),
        (
            "import os\ndef f(): os.system('true')",
            "the sandbox refused to start or signal a process",
        ),
    ],
)
def test_names_what_kept_a_function_from_running(fuzz, source, obstacle):
    reply = fuzz(source, calls=3)
    assert (reply["findings"], reply["returned"], reply["obstacle"]) == ([], 0, obstacle)
