import { expect, test } from "vitest";
import { ExitCode, MutsieveError, results, run, survivors } from "../../../dist/index.js";
import { heldProject } from "../../support/held-project.js";
import { expectNoProcessLeft } from "../../support/processes.js";

test("a run reports progress, stops on its signal, and is finished by the next", async () => {
  const { project, name, reached, release } = heldProject();
  Object.assign(process.env, project.env);
  const where = { project: project.root, python: project.python };
  const [controller, stages] = [new AbortController(), new Set()];
  const stopped = run(
    { ...where, jobs: 1 },
    { signal: controller.signal, onProgress: ({ stage }) => stages.add(stage) },
  ).catch((error) => error);
  await reached();
  controller.abort();
  expect(await stopped).toBeInstanceOf(MutsieveError);
  expect((await stopped).exitCode).toBe(ExitCode.Interrupted);
  expect(stages).toContain("Judging mutants");
  await expectNoProcessLeft(name);

  release();
  await run(where);
  expect((await results(where)).score).toBeCloseTo(100 / 3);
  expect((await survivors({ ...where, all: true })).survivors).toHaveLength(2);
});

test("bad input is refused with its name", async () => {
  await expect(run({ jobs: 0 })).rejects.toThrow(/jobs: /);
});
