import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { addToJson, addToToml, addToYaml } from "../../../src/init/merge.js";

describe("TOML", () => {
  const add = (text) => addToToml(text, ["tool", "mutsieve"], { operators: "all" });
  const TABLE = '[tool.mutsieve]\noperators = "all"\n';

  test.each([
    ["an empty file", "", TABLE],
    [
      "no table",
      "# Ours\n[project]\nname = 'a' # why",
      `# Ours\n[project]\nname = 'a' # why\n\n${TABLE}`,
    ],
    [
      "the table",
      "[tool.mutsieve] # ours\njobs = 1\n",
      '[tool.mutsieve] # ours\noperators = "all"\njobs = 1\n',
    ],
    ["only its heading", '[ tool."mutsieve" ]', '[ tool."mutsieve" ]\noperators = "all"\n'],
    ["CRLF", "a = 1\r\n", 'a = 1\r\n\r\n[tool.mutsieve]\r\noperators = "all"\r\n'],
    ["a date", "a = 2020-01-02\nb = nan\n", `a = 2020-01-02\nb = nan\n\n${TABLE}`],
    ["a table below it", "[tool.mutsieve.x]\na = 1\n", `[tool.mutsieve.x]\na = 1\n\n${TABLE}`],
    [
      "its heading in a string",
      "a = '''\n[tool.mutsieve]\n'''\n",
      `a = '''\n[tool.mutsieve]\n'''\n\n${TABLE}`,
    ],
  ])("adds to a file with %s", (_, text, merged) => expect(add(text)).toBe(merged));

  test.each([
    ["[tool]\nmutsieve = { jobs = 1 }\n", "tool.mutsieve is not a [table] of its own"],
    ["[tool]\nmutsieve.jobs = 1\n", "tool.mutsieve is not a [table] of its own"],
    ["a = 1\n[tool", "not valid TOML at line 2"],
  ])("refuses %j", (text, reason) => expect(() => add(text)).toThrow(reason));

  test("any text stays text", () => {
    const texts = fc.array(fc.oneof(fc.string({ unit: "grapheme" }), fc.constant('"\n[a]\\')));
    const isKept = (args) =>
      expect(parseToml(addToToml("", ["server"], { args })).server.args).toEqual(args);
    fc.assert(
      fc.property(texts, (args) => void isKept(args)),
      { seed: 1 },
    );
  });
});

describe("JSON", () => {
  const add = (text) => addToJson(text, "servers", "mutsieve", { command: "m" });

  test("comments stay on their lines, and the indentation is the file's", () => {
    const text = '// Ours\n{\n\t"servers": {\n\t\t// The first\n\t\t"a": {}, // why\n\t},\n}\n';
    expect(add(text)).toBe(
      text.replace("\t\t// The", '\t\t"mutsieve": {\n\t\t\t"command": "m"\n\t\t},\n\t\t// The'),
    );
  });

  test.each(["", "{}", "// None yet\n", '{"theme": "dark"}', '{\r\n  "servers": {}\r\n}\r\n'])(
    "adds to %j, once",
    (text) => {
      const merged = add(text);
      const servers = { mutsieve: { command: "m" } };
      expect(parseJsonc(merged)).toEqual({ ...parseJsonc(text), servers });
      expect(/(?<!\r)\n/.test(merged)).toBe(!text.includes("\r"));
      expect(add(merged)).toBe(merged);
    },
  );

  test("the user's own entry is not replaced", () => {
    const text = '{"servers": {"mutsieve": {"command": "theirs"}}}';
    expect(add(text)).toBe(text);
  });

  test.each([
    ['{\n"a": ', "not valid JSON at line 2"],
    ["[]", "does not hold a JSON object"],
    ['{"servers": []}', "servers is no object"],
    ['{"servers": {}, "servers": {"a": 1}}', "servers twice"],
  ])("refuses %j", (text, reason) => expect(() => add(text)).toThrow(reason));
});

describe("YAML", () => {
  const add = (text) => addToYaml(text, "job", { script: ["a: b"] });
  const JOB = 'job:\n  script:\n    - "a: b"\n';

  test.each([
    "# Only a comment\n",
    ".base: &base\n  image: x # why\ntest:\n  <<: *base\n  script: !reference [.base, script]\n",
    "spec:\n  inputs: {}\n---\ntest: {}\n",
    "test:\n  script: |\n    echo\n",
  ])("adds to %j, once", (text) => {
    expect(add(text)).toBe(`${text}\n${JOB}`);
    expect(add(add(text))).toBe(add(text));
  });

  test.each(["{a: 1}\n", "- a\n", "a: [\n", "a: 1\n...\n", "  a: 1\n", "a: *nowhere\n"])(
    "refuses %j",
    (text) => expect(() => add(text)).toThrow(/valid YAML (mapping|at line)|would not join/),
  );
});
