"""The name of a written test: what it does, under which conditions, and what comes of it."""

import re

from ..code import mentions, snake
from ..observe.facts import Fact
from ..oracles.differs import Check, Difference
from ..program import ERROR
from ..seeds.suite import Origin
from ..values.source import without_approx
from .words import action_in, arguments_in, is_inequality, value_in_words

#: With `def` and `() -> None:` it fills a line of 88 columns.
_LONGEST_NAME = 73
#: A callee with a shorter name is a variable, such as `f`.
_SHORTEST_WORD = 3


def _field(fact: Fact) -> str:
    """The last attribute or key in a fact's subject."""
    subject = re.sub(r"\(.*\)", "()", fact.subject) if fact.noun else fact.subject
    return snake(["", *re.findall(r"(?:\.|\[')([a-zA-Z]\w*)(?![\w(])", subject)][-1])


def _gist(fact: Fact) -> str:
    """The first words of a value that is too long for a name, or else what kind of value it is."""
    source = without_approx(fact.value)
    words = re.findall(r"\b[A-Za-z]{3,}\b", source) if source[0] in "'\"[(" else []
    if words and fact.form == "equal" and not re.search(r"\d\.\d", source):
        return snake("_".join(words[:3]))
    if source[0] in "'\"":
        return "expected_text"
    kind = re.match(r"[\w.]*?(\w+)\(", source) if fact.form == "equal" else None
    return snake(kind[1]) if kind else "expected_value" + "s" * ("," in source)


def _returned(fact: Fact) -> list[str]:
    field = _field(fact)
    if fact.subject.startswith("len("):
        return ["returns", fact.value, field or "item" + "s" * (fact.value != "1")]
    if fact.subject.endswith(" is not None"):
        return ["returns", field or "an_object"]
    if kind := re.fullmatch(r"isinstance\(.*?(\w+)\)", fact.subject):
        return ["returns", snake(kind[1])]
    value = value_in_words(fact.value) if fact.form != "statement" else ""
    keys = re.findall(r"'(\w+)': ", fact.value) if fact.value.startswith("{") else []
    value = value or snake("_and_".join(keys) if len(keys) < 3 else "")
    if shown := re.search(r"\.context\['(\w+)", fact.subject):
        return ["shows", snake(shown[1]), field, value]
    return ["returns", field, value or _gist(fact) * (not field)]


def _changed(fact: Fact) -> list[str]:
    noun = fact.noun or snake(re.sub(r"^(len\()?(self\.)?(\w+).*", r"\3", fact.subject))
    verb = "stores" if fact.noun else "sets"
    is_committed = any("rollback" in line for line in fact.prelude)
    value = value_in_words(fact.value) if fact.form == "equal" and _field(fact) else ""
    return ["commits" if is_committed else verb, noun, _field(fact), value and f"to_{value}"]


def _outcome(difference: Difference, check: Check | None) -> str:
    if error := difference.original.error:
        name = snake(error["type"].rpartition(".")[2])
        is_passed_on = any(each.endswith(f"raises_{name}") for each in difference.program.changes)
        raising = "passes_it_on" if is_passed_on else f"raises_{name}"
        raising = "exits" if name == "system_exit" else raising
        if check and ERROR in check.fact.subject:
            field = (
                "message"
                if check.fact.subject == f"str({ERROR})"
                else _field(check.fact).removeprefix("value")
            )
            value = value_in_words(check.fact.value) if check.fact.form == "equal" else ""
            return "_".join(filter(None, [raising, field and f"with_{field}", value * bool(field)]))
        return f"{raising}_and_{_checked(difference, check)}" if check else raising
    return _checked(difference, check) if check else "does_not_raise"


def _checked(difference: Difference, check: Check) -> str:
    fact = check.fact
    if check.is_absent and fact.label:
        verb, _, rest = fact.label.partition("_")
        return f"does_not_{verb.removesuffix('s')}_{snake(rest or check.part)[:24]}"
    if fact.label:
        text = check.part or (fact.value if fact.form == "text" else "")
        return "_".join([snake(fact.label), *snake(text).split("_")[:3]]).rstrip("_")
    program = difference.program
    if check.part:
        verb = "lacks" if check.is_absent else "has"
        return "_".join(filter(None, [_field(fact), verb, *snake(check.part).split("_")[:4]]))
    if is_inequality(program.steps[-1].code) and fact.subject == program.result:
        return "is_unequal" if fact.value == "True" else "is_equal"
    if unpacked := sorted(
        program.steps[-1].binds.intersection(mentions(fact.subject)) - {program.result}
    ):
        named = _returned(fact) if _field(fact) else ["returns", snake(unpacked[0])]
        return "_".join(filter(None, named))
    is_returned = program.result in mentions(fact.subject)
    return "_".join(dict.fromkeys(filter(None, (_returned if is_returned else _changed)(fact))))


def name_for(difference: Difference, check: Check | None, origin: Origin) -> str:
    program = difference.program
    if check and [step.code for step in program.steps] == ["pass"] and not check.fact.label:
        start = [*_changed(check.fact)[1:3], "starts_as", value_in_words(check.fact.value) or "set"]
        return "_".join(filter(None, ["test", *start]))
    # A helper that only reads the result is not what the test is about.
    ran = [step for at, step in enumerate(program.steps) if difference.original.lines.get(at)]
    code = (ran or program.steps)[-1].code
    conditions = list(dict.fromkeys(filter(None, program.changes)))[-2:]
    conditions[1:] = [each.replace("with_", "and_", 1) for each in conditions[1:]]
    action, own = action_in(code), re.sub(r"^test_?", "", snake(origin.test.name))
    actions = [step for step in origin.whole.steps if action_in(step.code)]
    outcome = _outcome(difference, check)
    # The test's own name tells the situation, as long as the program ends as the test does.
    is_as_tested = not program.changes and actions[-1:] == [program.steps[-1]] and not origin.values
    if (is_as_tested and outcome not in own) or len(action) < _SHORTEST_WORD:
        action = own
    elif not conditions or "" in program.steps[-1].changes:
        conditions = [arguments_in(code)] if arguments_in(code) else conditions
    # The signal's name says all that there is to say.
    words = ["test", action, *conditions, outcome * (outcome != "calls_receiver")]
    name = "_".join(filter(None, words))
    if len(name) > _LONGEST_NAME:
        name = "_".join(filter(None, [*words[:-1][:3], outcome.partition("_with_")[0]]))
    name = re.sub(r"\W+", "_", name).rstrip("_")
    # A pasted test must not replace the one that it comes from.
    return name + "_exactly" * (name == origin.test.name)
