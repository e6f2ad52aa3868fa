import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { COMMAND, Project } from "../../support/project.js";
import { SMALL } from "../../support/samples.js";

test("a report that cannot be written in full leaves the earlier one", async () => {
  const project = new Project({ ...SMALL, "out/report.html": "earlier" });
  await project.json("run");
  const limited = `import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))
os.execv(sys.argv[1], sys.argv[1:])`;
  const report = [COMMAND, "report", "--format", "html", "--output", "out/report.html"];
  const { exitCode, stderr } = await execa(
    project.python,
    ["-c", limited, process.execPath, ...report],
    {
      cwd: project.root,
      reject: false,
    },
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Its disk is full")]);
  expect(project.read("out/report.html")).toBe("earlier");
  expect(readdirSync(project.path("out"))).toEqual(["report.html"]);

  const { stdout } = await project.mutsieve("report", "--output", "/dev/stdout");
  expect(JSON.parse(stdout).framework.name).toBe("mutsieve");
});
