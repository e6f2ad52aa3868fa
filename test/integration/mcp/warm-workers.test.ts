import { expect, test, vi } from "vitest";
import { connect } from "../../support/mcp.js";
import {
  expectNoProcessLeft,
  PATIENTLY,
  processesMentioning,
  uniqueName,
} from "../../support/processes.js";
import { Project } from "../../support/project.js";
import { BOUNDARY_TEST, SMALL } from "../../support/samples.js";

const SURVIVOR = { mutation_id: "is_adult__mutmut_1" };

test("workers wait between calls, see every edit, and end with the server", async () => {
  const name = uniqueName();
  const project = new Project(SMALL, { name });
  const { call, client } = await connect(project);
  const rerun = async () => {
    await vi.waitFor(
      async () => expect((await processesMentioning(name)).join()).toContain("runner.main"),
      PATIENTLY,
    );
    return (await call("rerun_mutmut_on_survivor", SURVIVOR)).data.mutants[0].status;
  };
  await call("run_mutmut");
  project.write({ "test_boundary.py": BOUNDARY_TEST });
  expect(await rerun()).toBe("killed");
  project.edit("test_boundary.py", "(18)", "(19)");
  expect(await rerun()).toBe("survived");
  await client.close();
  await expectNoProcessLeft(name);
});

test("idle workers are freed while the server goes on", async () => {
  const name = uniqueName();
  const { call } = await connect(new Project(SMALL, { name }), { MUTSIEVE_IDLE_SECONDS: "0.5" });
  await call("run_mutmut");
  await expectNoProcessLeft(name);
  expect((await call("rerun_mutmut_on_survivor", SURVIVOR)).data.mutants).toHaveLength(1);
});
