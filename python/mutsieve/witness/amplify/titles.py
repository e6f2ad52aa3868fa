"""The name of a written test: what it does, under which conditions, and what comes of it."""

import re

from ...calls.script import mentions
from ..naming import snake
from .comparison import Check, Difference
from .naming import action_in
from .suite import Origin

_LONGEST_NAME = 76


def _outcome(difference: Difference, check: Check | None) -> str:
    error = difference.original.error
    if error:
        name = snake(error["type"].rpartition(".")[2])
        return "exits" if name == "system_exit" else f"raises_{name}"
    if check is None:
        return "succeeds"
    fact = check.fact
    if check.is_absent and fact.label:
        verb, _, rest = fact.label.partition("_")
        return f"does_not_{verb.removesuffix('s')}_{snake(rest or check.part)[:24]}"
    if fact.label:
        return snake(fact.label)
    parts = re.findall(
        r"(?:\.|\[')([a-zA-Z]\w*)(?![\w(])",
        re.sub(r"\(.*\)", "()", fact.subject) if fact.noun else fact.subject,
    )
    field = snake(parts[-1]) if parts else ""
    value = (
        snake(fact.value.rpartition(".")[2])
        if re.fullmatch(r"[A-Za-z_.]{1,24}|\d{1,4}", fact.value)
        else ""
    )
    if difference.draft.result in mentions(fact.subject):
        if fact.subject.startswith("len("):
            return f"returns_{fact.value}_{field or 'item' + 's' * (fact.value != '1')}"
        if ".json()" in fact.subject or "get_json" in fact.subject:
            return f"returns_{field or 'body'}"
        return "_".join(filter(None, ["returns", field, value])) if field or value else ""
    noun = fact.noun or snake(re.sub(r"^(len\()?(self\.)?(\w+).*", r"\3", fact.subject))
    verb = (
        "commits"
        if any("rollback" in line for line in fact.prelude)
        else "stores"
        if fact.noun
        else "sets"
    )
    return "_".join(dict.fromkeys(filter(None, [verb, noun, field])))


def name_for(difference: Difference, check: Check | None, origin: Origin) -> str:
    draft = difference.draft
    action = action_in(draft.steps[-1].code)
    conditions = list(dict.fromkeys(filter(None, draft.changes)))[-2:]
    actions = [step for step in origin.whole.steps if action_in(step.code)]
    # The test's own name tells the situation, as long as the draft ends as the test does.
    is_as_tested = not draft.changes and actions[-1:] == [draft.steps[-1]]
    if (is_as_tested and not origin.values) or not action:
        action = re.sub(r"^test_?", "", snake(origin.test.name))
    outcome = _outcome(difference, check)
    if outcome in action:
        outcome = ""
    words = [
        "test",
        action,
        *(c if n == 0 else c.replace("with_", "and_", 1) for n, c in enumerate(conditions)),
        outcome,
    ]
    name = "_".join(filter(None, words))
    name = name if len(name) <= _LONGEST_NAME else "_".join(filter(None, [*words[:3], outcome]))
    return re.sub(r"\W+", "_", name).rstrip("_")
