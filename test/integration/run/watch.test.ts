import { expect, test, vi } from "vitest";
import { type EarlySurvivor, run, watch } from "../../../dist/index.js";
import { AGENT_STYLE } from "../../../src/text/style.js";
import { watchText } from "../../../src/text/watch.js";
import { PATIENTLY } from "../../support/processes.js";
import { Project } from "../../support/project.js";
import { BOUNDARY_TEST, SMALL } from "../../support/samples.js";

test("watch outlives a syntax error, loses no save, and shows what changed", async () => {
  const project = new Project(SMALL);
  const stop = new AbortController();
  let duringRun: (() => void) | undefined;
  const events = watch(
    { project: project.root, python: project.python, jobs: 1 },
    { signal: stop.signal, onProgress: () => duringRun?.() },
  );
  const next = async () => watchText((await events.next()).value, AGENT_STYLE);
  expect(await next()).toContain("Score 33.3% for the whole project");

  project.edit("shop.py", "def add(a, b):", "def add(a, b:");
  expect(await next()).toMatch(/^Saved: shop.py\n.*SyntaxError/s);

  project.edit(
    "shop.py",
    "def add(a, b:",
    "def is_free(price):\n    return price == 0\n\n\ndef add(a, b):",
  );
  duringRun = () => {
    duringRun = undefined;
    project.write({ "tests/test_boundary.py": BOUNDARY_TEST });
  };
  const text = await next();
  expect(text).toContain("Saved: shop.py, tests/test_boundary.py");
  expect(text).toContain("is_adult__mutmut_1  now killed by tests/test_boundary.py");
  expect(text).toContain("is_free__mutmut_1  not covered");
  expect(text).toContain("Score 33.3% -> 60.0%. 2 survivors: 2 new, 2 killed.");

  const last = events.next();
  stop.abort();
  expect((await last).done).toBe(true);
});

test("a survivor is told of before the run ends", async () => {
  const project = new Project({
    ...SMALL,
    "pyproject.toml": "[tool.mutsieve]\ntimeout_constant = 200\n",
    "wait.py": "def double(n):\n    return n * 2\n",
    // It runs last, and hangs with a mutant.
    "test_wait.py": `
      import time
      from wait import double

      def test_double():
          while double(2) != 4:
              time.sleep(0.05)
    `,
  });
  const [stop, found] = [new AbortController(), [] as EarlySurvivor[]];
  const running = run(
    { project: project.root, python: project.python, jobs: 1 },
    { signal: stop.signal, onSurvivor: (survivor) => found.push(survivor) },
  ).catch((error) => error);
  await vi.waitFor(() => expect(found).not.toEqual([]), PATIENTLY);
  stop.abort();
  expect((await running).problem).toBe("Interrupted.");
  expect(found).toMatchObject([
    { file: "shop.py", line: 6, diff: expect.stringContaining("age >") },
  ]);
});
