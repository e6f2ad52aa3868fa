import { beforeAll, describe, expect, it } from "vitest";
import type { FuzzResult } from "../../../src/operations/fuzz.js";
import type { Project } from "../../support/project.js";
import { byFunction, demoProject, fuzzed, runRegressionTests } from "./support.js";

const MODULES = ["arithmetic", "validation", "algorithms", "inventory", "screening"];

describe("fuzz with no key, on the demo modules", () => {
  const reports = {};
  let project: Project;
  let before: object;
  let crashes: FuzzResult["crashes"];

  beforeAll(async () => {
    project = demoProject();
    before = project.snapshot();
    for (const name of MODULES) reports[name] = await fuzzed(project, `${name}.py`);
    crashes = Object.values(reports).flatMap((report) => report.crashes);
  });

  it("finds every bug, and nothing else", () => {
    expect(byFunction(crashes, ({ exception, kind }) => exception ?? kind)).toEqual({
      mean: "ZeroDivisionError",
      factorial: "RecursionError",
      initials: "IndexError",
      email_domain: "AttributeError",
      binary_search: "IndexError",
      count_bits: "hang",
      "Inventory.discard": "hang",
      parse_cookies: "ValueError",
    });
    expect(Object.values(reports).flatMap(({ doubts }) => doubts)).toEqual([]);
    expect(Object.values(reports).map(({ exitCode }) => exitCode)).toEqual([1, 1, 1, 1, 1]);
  });

  it("shrinks each crash to its smallest call", () => {
    expect(byFunction(crashes, ({ call }) => call)).toMatchObject({
      mean: "arithmetic.mean([])",
      factorial: "arithmetic.factorial(-1)",
      email_domain: "validation.email_domain('@')",
      binary_search: "algorithms.binary_search([], 0)",
      count_bits: "algorithms.count_bits(-1)",
      parse_cookies: "screening.parse_cookies('==')",
      "Inventory.discard": expect.stringMatching(
        /^subject = .*\nsubject.add.*\nsubject.discard.*$/,
      ),
    });
  });

  it("gives the place and the traceback in the project's own paths", () => {
    expect(reports.arithmetic.crashes[0]).toMatchObject({
      file: "arithmetic.py",
      line: 22,
      code: "return sum(numbers) / len(numbers)",
      traceback: expect.stringContaining('last):\n  File "arithmetic.py", line 22, in mean\n'),
    });
  });

  it("counts deliberate raises as rejections", () => {
    const divide = reports.arithmetic.functions.find(({ name }) => name === "divide");
    expect(divide).toMatchObject({ status: "ok", failed: 0 });
    expect(divide.rejected).toBeGreaterThan(0);
    expect(divide.returned + divide.rejected).toBe(divide.calls);
  });

  it("changes no file of the project", () => {
    expect(project.snapshot()).toEqual(before);
  });

  it("repeats a run from its seed, and ends its text with the functions and the totals", async () => {
    const args = ["arithmetic.py", "--seed", "1", "--timeout", "0.3", "-o", project.path("o.json")];
    const { stdout } = await project.mutsieve("fuzz", ...args);
    const { exitCode, stderr, ...first } = reports.arithmetic;
    expect(JSON.parse(project.read("o.json"))).toEqual(first);
    expect(stdout).toMatch(
      /^Exercised 5 of 5 functions .* 9 of 9 lines.*\nfactorial +1\/1 +\d+ +\d+ +0 +1\n\n2 crashes in \d+ calls to 5 functions of arithmetic.py. Seed 1.$/s,
    );
  });

  it("writes regression tests that fail now, and pass once the bugs are fixed", async () => {
    expect((await runRegressionTests(project, crashes)).stdout).toContain("8 failed in");
    const reject = (test) => `if ${test}:\n        raise ValueError\n    `;
    const guard = (file, line, test) => project.edit(file, line, reject(test) + line);
    guard("arithmetic.py", "return sum(", "not numbers");
    guard("arithmetic.py", "return 1 if", "n < 0");
    guard("algorithms.py", "ones = 0", "number < 0");
    project.edit("algorithms.py", "0, len(items)", "0, len(items) - 1");
    project.edit("validation.py", 'split(" ")', "split()");
    project.edit("validation.py", "[\\w.-]+", "[\\w.-]*");
    project.edit("inventory.py", "threading.Lock", "threading.RLock");
    project.edit("screening.py", 'split("=")', 'split("=", 1)');
    // Fixing it should not turn the time limit into the thing that is tested.
    const patient = crashes.map(({ test }) => ({ test: test.replace(/timeout=[\d.]+/, "") }));
    expect((await runRegressionTests(project, patient)).stdout).toContain("8 passed in");
  });
});
