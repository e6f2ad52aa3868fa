import { expect, test } from "vitest";
import { TraceBuilder } from "../../../src/judge/trace.js";
import { Version } from "../../support/planned-project.js";

const version = new Version();
version.file("shop.py").define("sub").define("add");
const { modules } = version.baseline();
const trace = { called: { "shop.py": [1] }, read: ["b"], variables: ["HOME"] };

test("runs add up, by the names of functions", () => {
  const second = {
    called: { "shop.py": [3, 1, 9], "lazy.py": [1] },
    read: ["a", "b"],
    variables: [],
  };
  expect(new TraceBuilder(modules).add({ trace }).add({ trace: second }).build()).toEqual({
    called: { "lazy.py": [""], "shop.py": ["", "add", "sub"] },
    read: ["a", "b"],
    variables: ["HOME"],
  });
});

test("one run that was not traced leaves no trace", () => {
  expect(new TraceBuilder(modules).add({ trace: null }).add({ trace }).build()).toBeUndefined();
});
