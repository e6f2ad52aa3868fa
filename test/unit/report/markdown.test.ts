import fc from "fast-check";
import { expect, test } from "vitest";
import { markdownReport } from "../../../src/report/markdown.js";
import { gapOf, viewOf } from "../../support/report-view.js";
import { READ_MARKDOWN, readWithPython } from "../../support/shop.js";

function viewWith(texts) {
  const gaps = texts.map((text, index) => gapOf(text, { file: `${index}${text}`, test: text }));
  const unchecked = gaps.map(({ mutant: { file, id } }) => ({
    file,
    line: 1,
    endLine: 1,
    reason: id,
  }));
  return viewOf(gaps, {
    scope: texts[0],
    warnings: texts,
    unchecked,
    linkBase: "https://example.com/c",
  });
}

test("no text makes markup of its own in markdown", () => {
  const parts = [
    "`",
    "```",
    "\n",
    "\r",
    "\\",
    "|",
    "<i>",
    "[a](b)",
    ")",
    "]",
    "</details>",
    "*",
    "_",
    "#",
    "@",
    " ",
    "a",
  ];
  const text = fc.string({ unit: fc.constantFrom(...parts), minLength: 1 });
  const samples = fc.sample(text, { seed: 6, numRuns: 100 });
  const markdown = samples.map((each) => markdownReport(viewWith([each]))).join("\n\n");
  const count = (html) =>
    Object.fromEntries(
      ["i", "em", "a", "strong", "h1", "h2", "pre", "td", "li", "/details"].map((tag) => [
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
  expect(markdown).toMatch(/Not shown: 29\d\d more gaps/);
});

test("only the first gaps that matter are open, each with its link and a folded test", () => {
  const gaps = [
    gapOf("first", { file: "a (1).py", test: "assert f() == 1" }),
    ...["b", "c", "d", "e", "f"].map((id) => gapOf(id)),
    gapOf("wording", { tier: "cosmetic" }),
    { ...gapOf("old"), isKnown: true },
  ];
  const place = { folder: "api", linkBase: "https://example.com/blob/c/" };
  const html = readWithPython(READ_MARKDOWN, markdownReport(viewOf(gaps, place)));
  const [open, folded] = html.split("<summary>2 more gaps: 1 material, 1 cosmetic</summary>");
  expect(open.match(/<strong>material/g)).toHaveLength(5);
  expect(open).toContain('href="https://example.com/blob/c/api/a%20(1).py#L1"');
  expect(open).toMatch(
    /<\/summary>\s*<pre><code class="language-python">def test_it\(\):\n {4}assert f/,
  );
  expect(folded).toContain("wording");
  expect(html).not.toContain("<code>old");
});

test("cosmetic gaps stay folded when there are no others", () => {
  const markdown = markdownReport(viewOf([gapOf("wording", { tier: "cosmetic" })]));
  expect(markdown).toContain("<summary>1 gap: 1 cosmetic</summary>\n\n**cosmetic**");
});
