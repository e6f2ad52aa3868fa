"""The name of a written test: what it does, under which conditions, and what comes of it."""

import re

from ...calls.script import mentions
from ..naming import snake, value_in_words
from ..replay import ERROR
from .comparison import Check, Difference
from .facts import Fact
from .naming import action_in
from .suite import Origin

_LONGEST_NAME = 76


def _field(fact: Fact) -> str:
    """The last attribute or key in a fact's subject."""
    subject = re.sub(r"\(.*\)", "()", fact.subject) if fact.noun else fact.subject
    return snake(["", *re.findall(r"(?:\.|\[')([a-zA-Z]\w*)(?![\w(])", subject)][-1])


def _returned(fact: Fact) -> list[str]:
    field = _field(fact)
    if fact.subject.startswith("len("):
        return ["returns", fact.value, field or "item" + "s" * (fact.value != "1")]
    if fact.subject.endswith(" is not None"):
        return ["returns", field or "a_value"]
    value = value_in_words(fact.value) if fact.form != "statement" else ""
    keys = re.findall(r"'(\w+)': ", fact.value) if fact.value.startswith("{") else []
    value = value or snake("_and_".join(keys) if len(keys) < 3 else "")
    if shown := re.search(r"\.context\['(\w+)", fact.subject):
        return ["shows", snake(shown[1]), field, value]
    return ["returns", field, value] if field or value else ["result"]


def _changed(fact: Fact) -> list[str]:
    noun = fact.noun or snake(re.sub(r"^(len\()?(self\.)?(\w+).*", r"\3", fact.subject))
    verb = "stores" if fact.noun else "sets"
    is_committed = any("rollback" in line for line in fact.prelude)
    return ["commits" if is_committed else verb, noun, _field(fact)]


def _outcome(difference: Difference, check: Check | None) -> str:
    if error := difference.original.error:
        name = snake(error["type"].rpartition(".")[2])
        is_passed_on = any(each.endswith(f"raises_{name}") for each in difference.draft.changes)
        raising = "passes_it_on" if is_passed_on else f"raises_{name}"
        raising = "exits" if name == "system_exit" else raising
        if check and ERROR in check.fact.subject:
            return "_with_".join(filter(None, [raising, _field(check.fact).removeprefix("value")]))
        return f"{raising}_and_{_checked(difference, check)}" if check else raising
    return _checked(difference, check) if check else "succeeds"


def _checked(difference: Difference, check: Check) -> str:
    fact = check.fact
    if check.is_absent and fact.label:
        verb, _, rest = fact.label.partition("_")
        return f"does_not_{verb.removesuffix('s')}_{snake(rest or check.part)[:24]}"
    if fact.label:
        text = check.part or (fact.value if fact.form == "text" else "")
        return "_".join([snake(fact.label), *snake(text).split("_")[:3]]).rstrip("_")
    draft = difference.draft
    if unpacked := sorted(
        draft.steps[-1].binds.intersection(mentions(fact.subject)) - {draft.result}
    ):
        named = _returned(fact) if _field(fact) else ["returns", snake(unpacked[0])]
        return "_".join(filter(None, named))
    is_returned = draft.result in mentions(fact.subject)
    return "_".join(dict.fromkeys(filter(None, (_returned if is_returned else _changed)(fact))))


def name_for(difference: Difference, check: Check | None, origin: Origin) -> str:
    draft = difference.draft
    if check and [step.code for step in draft.steps] == ["pass"] and not check.fact.label:
        start = [*_changed(check.fact)[1:], "starts_as", value_in_words(check.fact.value) or "set"]
        return "_".join(filter(None, ["test", *start]))
    # A helper that only reads the result is not what the test is about.
    ran = [step for at, step in enumerate(draft.steps) if difference.original.lines.get(at)]
    action = action_in((ran or draft.steps)[-1].code)
    conditions = list(dict.fromkeys(filter(None, draft.changes)))[-2:]
    conditions[1:] = [each.replace("with_", "and_", 1) for each in conditions[1:]]
    actions = [step for step in origin.whole.steps if action_in(step.code)]
    # The test's own name tells the situation, as long as the draft ends as the test does.
    is_as_tested = not draft.changes and actions[-1:] == [draft.steps[-1]]
    if (is_as_tested and not origin.values) or not action:
        action = re.sub(r"^test_?", "", snake(origin.test.name))
    outcome = _outcome(difference, check)
    # A pasted test must not replace the one that it comes from.
    outcome = "in_detail" if outcome in action else outcome
    # The signal's name, or the conditions, say all that there is to say.
    if outcome == "calls_receiver" or (outcome == "result" and conditions):
        outcome = ""
    words = ["test", action, *conditions, outcome]
    name = "_".join(filter(None, words))
    name = (
        name if len(name) <= _LONGEST_NAME else "_".join(filter(None, [*words[:-1][:3], outcome]))
    )
    return re.sub(r"\W+", "_", name).rstrip("_")
