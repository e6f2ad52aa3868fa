from mutsieve.calls.script import (
    Step,
    callee_name,
    is_runnable,
    main_call,
    needed_by_last,
    new_variable,
    parse,
    related_to_last,
    renumbered,
    substituted,
    without,
)

CART, OTHER = Step("_3", "Cart()"), Step("_5", "Cart()")
ADD, TOTAL = Step("", "_3.add(1)"), Step("_7", "_3.total()")
SCRIPT = (CART, OTHER, ADD, TOTAL)


def test_renumbers_variables_from_one():
    assert [step.code for step in renumbered(SCRIPT)] == [
        *("_1 = Cart()", "_2 = Cart()", "_1.add(1)", "_3 = _1.total()")
    ]


def test_a_new_variable_is_past_the_highest():
    assert (new_variable(SCRIPT), new_variable((ADD,))) == ("_8", "_1")


def test_substitution_keeps_precedence_and_leaves_strings_alone():
    assert substituted("_1 * f('_1')", {"_1": "a + b"}) == "(a + b) * f('_1')"


def test_a_script_must_set_a_variable_before_it_uses_it():
    assert [is_runnable(each) for each in (SCRIPT, (ADD, CART), ())] == [True, False, False]


def test_dropping_a_step_drops_those_that_need_it():
    assert without((*SCRIPT, Step("", "print(_7)")), 0) == (OTHER,)
    assert without(SCRIPT, 2) == (CART, OTHER, TOTAL)


def test_the_last_step_needs_only_what_makes_its_values():
    assert needed_by_last(SCRIPT) == (CART, TOTAL)


def test_steps_are_related_through_objects_and_fixtures():
    assert related_to_last(SCRIPT) == [0, 2, 3]
    patch, write = Step("", "monkeypatch.setenv('A', '1')"), Step("", "save(tmp_path)")
    assert related_to_last((patch, CART, write, Step("_9", "read(tmp_path)"))) == [0, 2, 3]


def test_the_main_call_is_inside_what_runs_it():
    assert callee_name(main_call(parse("asyncio.run(collect(_1.rows(2)))"))) == "rows"
    assert main_call(parse("_1[0]")) is None


def test_a_tuple_that_is_spread_becomes_plain_arguments():
    assert substituted("move(*point, *rest)", {"point": "(1, 2)"}) == "move(1, 2, *rest)"
