import { expect, test } from "vitest";
import { withBriefSurvivors } from "../../../src/mcp/abridged.js";
import { reply } from "../../../src/mcp/reply.js";

test("the data gets the lines that name a step, and the hints", () => {
  const render = (style) => `Score 50%.\nNext: ${style.step("show", "show_mutant")}.`;
  expect(reply({ score: 50 }, render, false, "3 more files.")).toEqual({
    data: { score: 50, next: "Next: show_mutant. 3 more files." },
    text: "Score 50%.\nNext: show_mutant.\n\n3 more files.",
  });
});

test("quoted code that names a tool is not advice", () => {
  const { data } = reply({}, () => "# Next: call accept_survivor.");
  expect(data).toEqual({});
});

test("a listed survivor keeps every released field, and its first reasons", () => {
  const released = {
    id: "shop.x_fee__mutmut_1",
    file: "shop.py",
    line: 2,
    function: "fee",
    status: "survived",
    diff: "- a\n+ b",
    tier: "material",
    score: 80,
    rules: ["boundary", "returned", "public-api"],
    similarCount: 2,
  };
  const whole = { ...released, method: "no test", reasons: ["A", "B", "C"], similar: ["x", "y"] };
  expect(withBriefSurvivors({ total: 1, survivors: [whole] })).toEqual({
    total: 1,
    survivors: [{ ...released, reasons: ["A", "B"], similar: ["x"] }],
  });
});
