"""Checks a written function: its cases, its specification, its code, and then its results."""

from ..channel import Channel, Message
from ..syntax.nodes import Function, parse_quietly
from ..testfile import syntax_problem, tidied
from .calling import call
from .cases import BadCasesError, Case, is_name, read_cases, shown


def _specification_problem(name: str, parameters: list[str], cases: list[Case]) -> str | None:
    for each in [name, *(parameter.lstrip("*") for parameter in parameters)]:
        if not is_name(each):
            return f"{shown(each)} is not a valid Python name."
    if len(set(parameters)) < len(parameters):
        return "Two parameters have the same name."
    if cases and set(parameters) != cases[0]["inputs"].keys():
        return f"The parameters must be exactly ({', '.join(cases[0]['inputs'])})."
    return None


def _signature_problem(code: str, name: str, parameters: list[str]) -> str | None:
    body = parse_quietly(code).body
    found = [node for node in body if isinstance(node, Function) and node.name == name]
    if not found:
        return f"It defines no function {name} at the top level."
    arguments = found[-1].args
    if arguments.posonlyargs:
        return "Its parameters must accept keywords, so none may be positional-only."
    listed = [*arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
    own = [each.arg for each in listed if each]
    if own != [parameter.lstrip("*") for parameter in parameters]:
        return f"Its parameters are ({', '.join(own)}), and must be ({', '.join(parameters)})."
    return None


def _results(code: str, name: str, cases: list[Case], tolerance: float) -> list[Message]:
    results: list[Message] = []
    for case in cases:
        has_hung = any(result.get("hung") for result in results)
        unrun = {"passed": False, "error": "was not run, as an earlier case hung"}
        results.append(unrun if has_hung else call(code, name, case, tolerance))
    return results


def _described(case: Case) -> Message:
    inputs = ", ".join(f"{name}={shown(value)}" for name, value in case["inputs"].items())
    if "raises" in case:
        return {"inputs": inputs, "expected": case["raises"], "raises": True}
    return {"inputs": inputs, "expected": shown(case["expected"])}


def main() -> None:
    channel = Channel()
    start = channel.request()
    tolerance = start["tolerance"]
    try:
        cases = read_cases(start["cases"], tolerance) if "cases" in start else []
    except BadCasesError as error:
        channel.send({"problem": str(error), "cases": []})
        return
    names = list(cases[0]["inputs"]) if cases else []
    channel.send({"problem": None, "cases": list(map(_described, cases)), "names": names})
    while request := channel.receive():
        name, parameters = request["name"], request["parameters"]
        if "code" not in request:
            channel.send({"problem": _specification_problem(name, parameters, cases)})
            continue
        code = tidied(request["code"]).strip("\n") + "\n"
        problem = syntax_problem(code) or _signature_problem(code, name, parameters)
        results = [] if problem else _results(code, name, cases, tolerance)
        channel.send({"code": code, "problem": problem, "results": results})
