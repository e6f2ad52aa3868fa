import { expect, test } from "vitest";
import { withCarriedTests } from "../../../src/judge/carried-baseline.js";
import { forecast } from "../../../src/judge/unaffected-tests.js";
import { changedPaths, Version } from "../../support/planned-project.js";

const [ADD, PAD] = ["shop.py::add", "shop.py::pad"];
const [TEST_ADD, TEST_PAD] = ["test_shop.py::test_add", "test_shop.py::test_pad"];
const TEST_OTHER = "test_other.py::test_other";

function project() {
  const version = new Version();
  version.file("shop.py").assign("SIZE", "1").define("add").define("pad").mention("SIZE");
  version.file("test_shop.py").import("shop").mention("shop");
  return version
    .test(TEST_ADD, { runs: [ADD] })
    .test(TEST_PAD, { runs: [PAD] })
    .test(TEST_OTHER);
}

type Step = (version: Version) => unknown;

function foresee(edit: Step, given?: Step) {
  const [before, after] = [project(), project()];
  for (const version of [before, after]) given?.(version);
  edit(after);
  const modules = [...after.baseline().modules];
  const structures = new Map(modules.map(([path, { structure }]) => [path, structure]));
  return { after, ...forecast(before.baseline(), changedPaths(before, after), structures) };
}

const editAdd: Step = (version) => version.file("shop.py").define("add", "other");

test.each<[string, Step, string[] | undefined]>([
  ["a function's body", editAdd, [TEST_PAD, TEST_OTHER]],
  ["a comment", (v) => v.file("shop.py").commentLines++, [TEST_ADD, TEST_PAD, TEST_OTHER]],
  ["a test", (v) => v.file("test_shop.py").define("test_pad", "other"), [TEST_ADD, TEST_OTHER]],
  ["a test file's imports", (v) => v.file("test_shop.py").import("re"), [TEST_OTHER]],
  ["a new test file", (v) => v.test("test_new.py::test_new"), [TEST_ADD, TEST_PAD, TEST_OTHER]],
  ["a constant", (v) => v.file("shop.py").assign("SIZE", "2"), undefined],
  ["a new function", (v) => v.file("shop.py").define("spare"), undefined],
])("which tests can be left out after a change to %s", (_, edit, expected) => {
  expect(foresee(edit).unaffected?.map(({ id }) => id)).toEqual(expected);
});

test("none is left out if the function runs at import, and never one that runs a program", () => {
  expect(foresee(editAdd, (v) => v.moments.atImport.push(ADD)).unaffected).toBeUndefined();
  const { unaffected } = foresee(editAdd, (v) => v.test(TEST_OTHER, { opaque: true }));
  expect(unaffected.map(({ id }) => id)).toEqual([TEST_PAD]);
});

test("a baseline in part, with the rest carried over, equals a whole one", () => {
  const { after, earlier, lineMaps, unaffected } = foresee((version) => {
    editAdd(version);
    version.file("shop.py").commentLines = 3;
    version.test("test_new.py::test_new", { runs: [PAD] }).moveToFront("test_new.py::test_new");
  });
  const whole = after.baseline();
  const leftOut = new Set(unaffected.map(({ id }) => id));
  expect(leftOut).toContain(TEST_PAD);
  for (const id of leftOut) after.test(id, { runs: [] });
  const partial = after.baseline();
  expect(partial.uses).not.toEqual(whole.uses);
  expect(withCarriedTests(earlier, partial, leftOut, lineMaps)).toEqual(whole);
});
