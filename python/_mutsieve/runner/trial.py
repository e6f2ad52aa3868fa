"""One run of some tests, as mutsieve asks for it. `judge/protocol.ts` describes the fields."""

from dataclasses import dataclass

from _mutsieve.channel import Message


@dataclass(frozen=True)
class Trial:
    tests: list[str] | None
    only_collect: list[str] | None
    last: list[str]
    skip: list[str]
    reverse: bool
    observe: bool
    trace: bool
    explain: bool
    compare_state: bool
    trusted: list[str]
    stay: bool
    reuse: bool
    swap: Message | None
    limits: Message | None
    guard: Message

    @staticmethod
    def read(message: Message) -> "Trial":
        return Trial(
            tests=message.get("tests"),
            only_collect=message.get("onlyCollect"),
            last=message.get("last", []),
            skip=message.get("skip", []),
            reverse=message.get("reverse", False),
            observe=message.get("observe", False),
            trace=message.get("trace", False),
            explain=message.get("explain", False),
            compare_state=message.get("compareState", False),
            trusted=message.get("trusted", []),
            stay=message.get("stay", False),
            reuse=message.get("reuse", False),
            swap=message.get("swap"),
            limits=message.get("limits"),
            guard=message["guard"],
        )
