import fc from "fast-check";
import { expect, test } from "vitest";
import { countStatuses } from "../../../src/model/score.js";
import { markdownReport } from "../../../src/report/markdown.js";
import { READ_MARKDOWN, readWithPython } from "../../support/shop.js";

function viewWith(texts) {
  const survivors = texts.map((text, index) => ({
    mutant: { id: text, file: `${index}${text}`, line: 1, status: "survived" },
    rank: { tier: "material", reasons: [text] },
    diff: text,
  }));
  const mutants = survivors.map(({ mutant }) => mutant);
  const unchecked = mutants.map(({ file, id }) => ({ file, line: 1, endLine: 1, reason: id }));
  return {
    scope: texts[0],
    mutants,
    counts: countStatuses(mutants),
    survivors,
    warnings: texts,
    unchecked,
  };
}

test("no text makes markup of its own in markdown", () => {
  const parts = ["`", "```", "\n", "\r", "\\", "|", "<i>", "[a](b)", "*", "_", "#", "@", " ", "a"];
  const text = fc.string({ unit: fc.constantFrom(...parts), minLength: 1 });
  const samples = fc.sample(text, { seed: 6, numRuns: 300 });
  const markdown = samples.map((each) => markdownReport(viewWith([each]))).join("\n\n");
  const count = (html) =>
    Object.fromEntries(
      ["i", "em", "a", "strong", "h1", "h2", "pre", "td", "li"].map((tag) => [
        tag,
        html.split(new RegExp(`<${tag}[ >]`)).length - 1,
      ]),
    );
  const harmless = samples.map(() => markdownReport(viewWith(["a"]))).join("\n\n");
  expect(count(readWithPython(READ_MARKDOWN, markdown))).toEqual(
    count(readWithPython(READ_MARKDOWN, harmless)),
  );
});

test("markdown fits a GitHub comment, and says what it left out", () => {
  const markdown = markdownReport(viewWith(Array(3000).fill("é".repeat(150))));
  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(markdown).toMatch(/Not shown: 29\d\d more survivors/);
});
