// The matrix's case `python-newest` tries the .start file on a Python that reads it.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, scratchFolder } from "../../support/project.js";
import { SMALL } from "../../support/samples.js";

test("a Python that runs no start-up hook gives no score, and the cause is named", async () => {
  const cache = scratchFolder();
  const project = new Project(SMALL, { env: { MUTSIEVE_CACHE_DIR: cache } });
  await project.json("test");
  const onlyIn = (folder) => join(folder, readdirSync(folder)[0]);
  const site = join(onlyIn(join(onlyIn(join(cache, "copies")), "w0/env/lib")), "site-packages");
  for (const hook of ["mutsieve.pth", "mutsieve.start"]) rmSync(join(site, hook));
  const { exitCode, stdout, stderr } = await project.mutsieve("run", "--jobs", "1");
  expect([exitCode === 0, stdout]).toEqual([false, ""]);
  expect(stderr).toContain("ran neither mutsieve.pth nor mutsieve.start");
});
