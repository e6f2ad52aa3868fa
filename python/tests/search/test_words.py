import pytest

from mutsieve.search.write.words import action_in


@pytest.mark.parametrize(
    ("code", "action"),
    [
        ("order.cancel()", "cancel"),
        ("client.post('/orders/7/pay?now=1')", "post_orders_pay"),
        ("waits.combine(waits.fixed(1), waits.none())(state)", "combine"),
        ("shop.rules[kinds.FLAT](cart)", "rules"),
    ],
)
def test_an_action_is_named_after_what_is_called_and_not_its_arguments(code, action):
    assert action_in(code) == action
