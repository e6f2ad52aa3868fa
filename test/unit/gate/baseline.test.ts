import { expect, test } from "vitest";
import { matchBaseline } from "../../../src/gate/baseline.js";
import { identify } from "../../../src/model/mutant.js";
import { smallestPatch } from "../../../src/model/patch.js";
import { SourceText } from "../../../src/model/source-text.js";

/** A file with one function `f`, and a mutant for each of the mutated texts. */
function file(path, text, ...mutated) {
  const lines = new SourceText(text);
  const patches = mutated.map(([changed, state]) => ({
    ...smallestPatch(text, changed),
    id: "f",
    function: "f",
    status: state,
    outcome: state === "killed" ? "detected" : state,
  }));
  const functions = [{ name: "f", className: null, firstLine: 1, endLine: lines.lineCount }];
  return { path, text, lines, outline: { functions }, mutants: identify(path, lines, patches) };
}

function earlierOutcomes(before, ...now) {
  const mutants = now.flatMap((each) => each.mutants);
  const pairs = matchBaseline({ files: [before] }, mutants, (path) =>
    now.find((each) => each.path === path),
  );
  return mutants.map(({ fingerprint }) => pairs.get(fingerprint)?.outcome);
}

test("editing one line of a long statement keeps the mutants of its other lines", () => {
  const version = (last) => {
    const text = `x = g(\n    first,\n    ${last},\n)\n`;
    const mutated = ["x = None\n", text.replace("    first,\n", "")];
    return file("a.py", text, ...mutated.map((each) => [each, "survived"]));
  };
  expect(earlierOutcomes(version("second"), version("other"))).toEqual(["survived", "survived"]);
});

test("an edited line is new", () => {
  const version = (name) => file("a.py", `x = ${name} + 1\n`, [`x = ${name} - 1\n`, "survived"]);
  expect(earlierOutcomes(version("a"), version("b"))).toEqual([undefined]);
});

function repeated(...states) {
  const text = (at) => states.map((_, line) => `n += ${line === at ? 2 : 1}\n`).join("");
  return file("a.py", text(-1), ...states.map((state, line) => [text(line), state]));
}

test("a kill that is lost is not hidden by one gained on an equal line", () => {
  const outcomes = earlierOutcomes(repeated("killed", "survived"), repeated("survived", "killed"));
  expect(outcomes).toEqual(["detected", "survived"]);
});

test("an equal line added above a survivor does not make it new", () => {
  const outcomes = earlierOutcomes(repeated("survived"), repeated("killed", "survived"));
  expect(outcomes).toEqual([undefined, "survived"]);
});

test("code from a file outside the scope has moved only if that file no longer holds it", () => {
  const [before, now] = ["a.py", "b.py"].map((path) =>
    file(path, "x = 1\n", ["x = 2\n", "survived"]),
  );
  expect(earlierOutcomes(before, now, file("a.py", "pass\n"))).toEqual(["survived"]);
  expect(earlierOutcomes(before, now, file("a.py", "x = 1\n"))).toEqual([undefined]);
});
