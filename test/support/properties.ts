import { execaSync } from "execa";
import fc from "fast-check";
import { python } from "./project.js";

export const SEEDED = { seed: 7, numRuns: 300 };
export const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
export const line = textOf(
  "a",
  "é",
  "😀",
  "😁",
  "1",
  " ",
  "\t",
  ">",
  "=",
  "-",
  "+",
  "@",
  "(",
  '"',
  "\f",
);
export const lines = fc.array(line, { minLength: 1, maxLength: 14 });

/** What Python's standard library answers for each case. */
export function askPython(expression, cases) {
  const program = `import configparser, difflib, fnmatch, json, sys
def ini(text):
    parser = configparser.RawConfigParser(); parser.read_string(text); return dict(parser["s"])
print(json.dumps([${expression} for a, b in json.load(sys.stdin.buffer)]))`;
  return JSON.parse(
    execaSync(python("bare"), ["-c", program], { input: JSON.stringify(cases) }).stdout,
  );
}
