import asyncio

import pytest

from mutsieve.author.sabotage import distorted, emptied


@pytest.mark.parametrize("value", [True, False, 0, 2.5, "", "a", b"a", None, [], (1,), {}, {1}])
def test_a_distorted_result_differs_and_repeats(value):
    call = distorted(lambda: value)
    assert call() != value
    assert call() == call()


def test_a_coroutine_stays_one():
    async def fetch():
        return 3

    assert [asyncio.run(each(fetch)()) for each in (distorted, emptied)] == [-3, None]
