import { execaSync } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { globMatcher } from "../../src/model/glob.js";
import { identify } from "../../src/model/mutant.js";
import { applyPatch, patchForLines, smallestPatch } from "../../src/model/patch.js";
import { formatScore } from "../../src/model/score.js";
import { SourceText } from "../../src/model/source-text.js";
import { diffsByMutant } from "../../src/mutants/mutmut/state2.js";
import { verdictForExitCode } from "../../src/mutants/mutmut/state3.js";
import { patchFromDiff } from "../../src/mutants/mutmut/unified-diff.js";
import { parseIni } from "../../src/project/ini.js";
import { python } from "../support/project.js";

const SEEDED = { seed: 7, numRuns: 300 };
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
const line = textOf("a", "é", "😀", "😁", "1", " ", "\t", ">", "=", "-", "+", "@", "(", '"', "\f");
const lines = fc.array(line, { minLength: 1, maxLength: 14 });

/** What Python's standard library answers for each case. */
function askPython(expression, cases) {
  const program = `import configparser, difflib, fnmatch, json, sys
def ini(text):
    parser = configparser.RawConfigParser(); parser.read_string(text); return dict(parser["s"])
print(json.dumps([${expression} for a, b in json.load(sys.stdin.buffer)]))`;
  return JSON.parse(
    execaSync(python("bare"), ["-c", program], { input: JSON.stringify(cases) }).stdout,
  );
}

test("a patch turns the one text into the other, and splits no character", () => {
  fc.assert(
    fc.property(line, line, (before, after) => {
      const patch = smallestPatch(before, after);
      expect(applyPatch(before, patch)).toBe(after);
      expect(
        patch.replacement.isWellFormed() && before.slice(patch.start, patch.end).isWellFormed(),
      ).toBe(true);
    }),
    SEEDED,
  );
});

test.each([
  ["a >= b", "a > b", ">=", ">"],
  ["x = 1024", "x = 1025", "1024", "1025"],
  ["f(a, b)", "f(a, None)", "b", "None"],
  ["if not a:", "if a:", "not ", ""],
])("the patch from %s to %s covers whole tokens", (before, after, removed, replacement) => {
  const patch = smallestPatch(before, after);
  expect([before.slice(patch.start, patch.end), patch.replacement]).toEqual([removed, replacement]);
});

test("a patch to some lines keeps the file's line ends and byte-order mark", () => {
  fc.assert(
    fc.property(
      lines,
      lines,
      lines,
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", "\ufeff"),
      (original, mutated, rest, newline, mark) => {
        const source = new SourceText(mark + [...original, ...rest].join(newline));
        const patch = patchForLines(source, 1, original.length, mutated.join("\n"));
        expect(applyPatch(source.text, patch)).toBe(mark + [...mutated, ...rest].join(newline));
        expect(source.offset(source.position(patch.start))).toBe(patch.start);
      },
    ),
    SEEDED,
  );
});

test("a fingerprint survives edits to other lines, and tells twins apart", () => {
  const fingerprints = (text) => {
    const patches = [...text.matchAll(/\+/g)].map(({ index }) => ({
      id: "",
      function: "f",
      start: index,
      end: index + 1,
      replacement: "-",
    }));
    return identify("a.py", new SourceText(text), patches).map(({ fingerprint }) => fingerprint);
  };
  expect(fingerprints("x = 1\n  a + b\n  a + b\n")).toEqual(
    fingerprints("y = 2\n\n    a + b\nz\n    a + b\n"),
  );
  expect(new Set(fingerprints("a + b\na + b\na + c\n")).size).toBe(3);
});

test("a diff as mutmut 2 prints it gives back the mutated file", () => {
  const pairs = fc
    .sample(fc.tuple(lines, fc.nat(13), fc.nat(13), line, line), SEEDED)
    .map(([before, first, second, one, other]) => {
      const after = before
        .with(first % before.length, `${one}!`)
        .with(second % before.length, `${other}!`);
      return [before, after];
    });
  const diffs = askPython('"\\n".join(difflib.unified_diff(a, b, "f", "f", lineterm=""))', pairs);
  for (const [index, [before, after]] of pairs.entries()) {
    const source = new SourceText(before.join("\n"));
    expect(applyPatch(source.text, patchFromDiff(source, diffs[index]))).toBe(after.join("\n"));
    expect(patchFromDiff(new SourceText("other"), diffs[index])).toBeUndefined();
  }
});

test("diffs come out of mutmut 2's JUnit XML as they went in", async () => {
  const escaped = (text) =>
    text
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;")
      .replaceAll(">", "&gt;")
      .replaceAll('"', "&quot;");
  const diffs = fc
    .sample(textOf("<", ">", "&", '"', " ", "\n", "1", "&lt;", "é"), { ...SEEDED, numRuns: 2000 })
    .map((text) => `-${text}`);
  const cases = diffs.map(
    (diff, id) =>
      `<testcase name="Mutant #${id}"><failure type="failure">${escaped(diff)}</failure></testcase>`,
  );
  const read = await diffsByMutant(
    `<testsuites><testsuite name="mutmut">${cases.join("")}</testsuite></testsuites>`,
  );
  expect([...read.values()]).toEqual(diffs);
});

test("only exit code 0 of mutmut 3 is a survivor, and an unknown code is no verdict", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: -64, max: 255 }),
      (code) => (verdictForExitCode(code)?.status === "survived") === (code === 0),
    ),
    SEEDED,
  );
  expect([null, 2, 35, 1, 33, 36].map((code) => verdictForExitCode(code)?.status)).toEqual([
    undefined,
    undefined,
    undefined,
    "killed",
    "noCoverage",
    "timeout",
  ]);
});

test("patterns match as Python's fnmatch does", () => {
  const cases = fc.sample(
    fc.tuple(
      textOf("a", "b", "/", ".", "("),
      fc.string({
        unit: fc.constantFrom("a", "/", ".", "(", "*", "?", "[ab]", "[!a]"),
        maxLength: 5,
      }),
    ),
    { ...SEEDED, numRuns: 2000 },
  );
  expect(cases.map(([text, pattern]) => globMatcher([pattern])(text))).toEqual(
    askPython("fnmatch.fnmatchcase(a, b)", cases),
  );
});

test("INI values are those that Python's configparser reads", () => {
  const word = textOf("a", "*", "=", ":", " ", "/").map((text) => `x${text}`);
  const entry = fc.tuple(
    fc.constantFrom("=", " = ", ": "),
    fc.array(word, { maxLength: 3 }),
    fc.constantFrom("", "\n# note"),
  );
  const texts = fc
    .sample(fc.array(entry, { maxLength: 4 }), SEEDED)
    .map(
      (entries) =>
        `[s]\n${entries.map(([separator, values, comment], key) => `Key${key}${separator}${values.join("\n  ")}${comment}\n`).join("")}`,
    );
  expect(texts.map((text) => parseIni(text).get("s"))).toEqual(
    askPython(
      "ini(a)",
      texts.map((text) => [text, 0]),
    ),
  );
});

test("a score with survivors never reads 100%", () => {
  expect([99.99, 100, 57.3, null].map(formatScore)).toEqual(["99.9%", "100.0%", "57.3%", "n/a"]);
});
