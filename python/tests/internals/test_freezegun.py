import sys
from datetime import datetime
from types import ModuleType

from freezegun import api, freeze_time

from mutsieve.internals.freezegun import remember_module_names


def test_a_module_is_examined_again_only_when_it_has_a_new_name(monkeypatch):
    shop, examined = ModuleType("shop"), []
    examine = api._get_cached_module_attributes
    monkeypatch.setitem(sys.modules, "shop", shop)
    monkeypatch.setattr(
        api, "_get_cached_module_attributes", lambda m: examined.append(m) or examine(m)
    )
    remember_module_names()
    for _ in range(2):
        with freeze_time("2001-02-03"):
            assert examined.count(shop) == 1
    shop.clock = datetime
    with freeze_time("2001-02-03"):
        assert (examined.count(shop), shop.clock.now().year) == (2, 2001)
