import fc from "fast-check";
import { expect, test } from "vitest";
import { parseIni } from "../../../src/project/ini.js";
import { askPython, SEEDED, textOf } from "../../support/properties.js";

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
