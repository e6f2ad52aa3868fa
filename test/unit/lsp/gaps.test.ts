import { expect, test } from "vitest";
import { diagnosticOf, hoverAt } from "../../../src/lsp/gaps.js";
import { gapOf } from "../../support/report-view.js";
import { READ_MARKDOWN, readWithPython } from "../../support/shop.js";

const start = { line: 0, character: 0 };
const placed = (gap, more = {}) => ({ ...gap, range: { start }, coveredBy: [], ...more });

test("a project's text makes no markup of its own in a hover", () => {
  const text = "[a](command:b) <img src=x> *c* _d_ ``` `e`\n# f\n\n- g\n===\n    h";
  const gap = placed(gapOf(text, { test: "pass" }), { coveredBy: [text] });
  const { contents } = hoverAt({ gaps: [gap], changedFiles: [text] }, start);
  const html = readWithPython(READ_MARKDOWN, contents.value);
  const tags = [...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag).filter((tag) => tag !== "code");
  expect(tags).toEqual(["p", "strong", "pre", "p", "p", "p", "ul", "li", "p"]);
});

test("a diagnostic says when no test runs the line, and when its verdict may be old", () => {
  const gap = gapOf("- a\n+ b");
  const mutant = { ...gap.mutant, status: "noCoverage", verdict: { stale: true } };
  expect(diagnosticOf(placed({ ...gap, mutant })).message).toBe(
    "A later change may have altered the verdict. No test runs line 1.",
  );
});
