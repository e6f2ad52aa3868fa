import datetime

from mutsieve.internals.datetime import replace_class_method
from mutsieve.isolation.confined import call_confined


def test_a_method_of_a_class_in_c_is_replaced_for_its_subclasses_too():
    def work(_):
        class Day(datetime.date): ...

        assert Day.today().year > 2000
        replace_class_method(datetime.date, "today", lambda kind: kind(1999, 1, 2))
        return {"days": [repr(datetime.date.today()), repr(Day.today())]}

    days = call_confined(work, 30, 60)["days"]
    assert days == ["datetime.date(1999, 1, 2)", "Day(1999, 1, 2)"]
