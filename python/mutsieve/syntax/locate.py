"""Says where top-level modules would be imported from, without importing them."""

from importlib.util import find_spec

from ..channel import Channel


def _places(name: str) -> list[str]:
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    if spec.has_location and spec.origin:
        return [spec.origin]
    return list(spec.submodule_search_locations or [])


def main() -> None:
    channel = Channel()
    channel.send({"places": {name: _places(name) for name in channel.request()["modules"]}})
