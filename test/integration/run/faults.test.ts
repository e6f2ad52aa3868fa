import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { Database } from "../../../src/store/sqlite.js";
import { heldProject } from "../../support/held-project.js";
import { expectNoProcessLeft } from "../../support/processes.js";
import { COMMAND, Project } from "../../support/project.js";
import { SMALL, SMALL_STATUSES } from "../../support/samples.js";

function whenSaid(running, text) {
  return new Promise((resolve) =>
    running.stderr.on("data", (data) => String(data).includes(text) && resolve()),
  );
}

test.each(["SIGINT", "SIGTERM", "SIGKILL"])(
  "%s in each stage loses nothing, and the next run finishes",
  async (signal) => {
    const { project, name, reached, release } = heldProject();
    const before = project.snapshot();
    // Mutants are generated while the tests first run.
    const stages = ["Copying the project", "Running the tests"].map(
      (text) => (running) => whenSaid(running, text),
    );
    for (const arrival of [...stages, reached]) {
      const running = project.mutsieve("run", "--jobs", "1");
      await arrival(running);
      running.kill(signal);
      const { exitCode } = await running;
      expect(exitCode).toBe(signal === "SIGKILL" ? undefined : 130);
      await expectNoProcessLeft(name);
    }
    expect((await project.json("results")).counts).toMatchObject({ killed: 1, pending: 2 });
    release();
    expect((await project.json("run")).judged).toBe(2);
    expect(await project.statuses()).toEqual(SMALL_STATUSES);
    expect(project.snapshot()).toEqual(before);
  },
);

test("a second run waits for the first, reads keep working, and an edit meanwhile is noticed", async () => {
  const { project, reached, release } = heldProject();
  const first = project.mutsieve("run", "--jobs", "1", "--json");
  await reached();
  expect((await project.json("results")).counts.pending).toBe(2);
  const second = project.mutsieve("run", "--json");
  await whenSaid(second, "Waiting for it to finish");
  project.edit("shop.py", "age >= 18", "age >= 40");
  release();
  const [earlier, later] = (await Promise.all([first, second])).map(({ stdout }) =>
    JSON.parse(stdout),
  );
  expect(earlier.changedFiles).toEqual(["shop.py"]);
  expect(earlier.counts).toMatchObject({ killed: 1, survived: 2 });
  expect(later.counts).toMatchObject({ killed: 3, survived: 0 });
});

test("a damaged store, or one from a newer version, is never overwritten", async () => {
  const project = new Project(SMALL);
  await project.json("run");
  const path = project.path(".mutsieve/results.db");
  const expectRefused = async (message) => {
    const bytes = readFileSync(path);
    for (const verb of ["run", "results"]) {
      const { exitCode, stderr } = await project.mutsieve(verb);
      expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
    }
    expect(readFileSync(path).equals(bytes)).toBe(true);
  };
  const database = new Database(path);
  database.exec("PRAGMA user_version = 99");
  database.close();
  await expectRefused("newer mutsieve");
  writeFileSync(path, "not a database ".repeat(500));
  await expectRefused("damaged");
  await project.json("clean");
  await project.json("run");
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});

test("a disk that takes no more gives a clear error, and the next run works", async () => {
  const project = new Project({ ...SMALL, "data.bin": Buffer.alloc(2 << 20) });
  const before = project.snapshot();
  // A limit on file size fails writes as a full disk does, and needs no root.
  const limited =
    "import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)); os.execv(sys.argv[1], sys.argv[1:])";
  const command = [
    process.execPath,
    COMMAND,
    "run",
    "--project",
    project.root,
    "--python",
    project.python,
  ];
  const { exitCode, stderr } = await execa(project.python, ["-c", limited, ...command], {
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Free some space")]);
  await project.json("run");
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
  expect(project.snapshot()).toEqual(before);
});

test("sources that are too large or too deeply nested are named and skipped", async () => {
  const project = new Project({
    ...SMALL,
    "huge.py": `DATA = "${"x".repeat(3 << 20)}"\n`,
    "deep.py": `def deep(a):\n    return ${"a + ".repeat(5000)}a\n`,
    "nested.py": `def nested(a):\n    return ${"(".repeat(500)}a${")".repeat(500)}\n`,
    "long.py": `def long(a):\n    return ${"a + ".repeat(250)}a\n`,
  });
  const { notMutated } = await project.json("run");
  expect(notMutated.map(({ file }) => file).sort()).toEqual([
    "deep.py",
    "huge.py",
    "long.py",
    "nested.py",
  ]);
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});

test("a run can write its own log into the project", async () => {
  const project = new Project(SMALL);
  const log = openSync(project.path("run.log"), "w");
  const flags = ["--project", project.root, "--python", project.python, "--min-score", "30"];
  const { status } = spawnSync(process.execPath, [COMMAND, "run", ...flags], {
    env: { ...process.env, ...project.env },
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  expect(status, project.read("run.log")).toBe(0);
});
