import { expect, test } from "vitest";
import { run } from "../../../dist/index.js";
import { BASELINE_STAGE } from "../../../src/judge/green-run.js";
import { Project } from "../../support/project.js";
import { BOUNDARY_TEST, SMALL } from "../../support/samples.js";

test("after an edit the baseline runs only the tests that it can affect", async () => {
  const project = new Project(SMALL);
  const counts = async () => {
    let tests = 0;
    const onProgress = ({ stage, done = 0 }) => {
      if (stage === BASELINE_STAGE) tests = done;
    };
    const result = await run({ project: project.root, python: project.python }, { onProgress });
    return { tests, killed: result.counts.killed };
  };
  expect(await counts()).toEqual({ tests: 2, killed: 1 });
  project.write({ "test_boundary.py": BOUNDARY_TEST });
  expect(await counts()).toEqual({ tests: 1, killed: 3 });
  project.edit("shop.py", "return a + b", "pass\n    return b + a");
  expect(await counts()).toEqual({ tests: 1, killed: 3 });
  project.edit("shop.py", "def add", "print()\n\n\ndef add");
  expect(await counts()).toEqual({ tests: 3, killed: 3 });
});
