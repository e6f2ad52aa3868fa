import { readdirSync, symlinkSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { connect } from "../../support/mcp.js";
import { COMMAND, Project, python, scratchFolder } from "../../support/project.js";
import { fuzzed, projectWith, runRegressionTests } from "./support.js";

const INVERT = "def invert(n: int):\n    return 1 / n\n";

const fuzzFromElsewhere = (file, interpreter, env = {}) =>
  execa(process.execPath, [COMMAND, "fuzz", file, "--json", "--python", interpreter], {
    cwd: scratchFolder(),
    env,
    reject: false,
  });

describe("the file to fuzz", () => {
  it("may be alone in a bare folder, with an environment that has no tools", async () => {
    const project = new Project({ "lone.py": INVERT });
    const { stdout, exitCode } = await fuzzFromElsewhere(project.path("lone.py"), python("bare"));
    expect(JSON.parse(stdout)).toMatchObject({ file: "lone.py", crashes: [{ count: 1 }] });
    expect(JSON.parse(stdout).totals.calls).toBeGreaterThan(20);
    expect(exitCode).toBe(1);
  });

  it("may be in the home folder, which is neither copied nor written to", async () => {
    const home = projectWith({ "lone.py": "from near import *\ndef f():\n    invert(0)\n" });
    home.write({ "near.py": INVERT });
    const { stdout } = await fuzzFromElsewhere(home.path("lone.py"), home.python, {
      HOME: home.root,
    });
    expect(JSON.parse(stdout).crashes).toMatchObject([{ function: "f", file: "near.py" }]);
    expect(readdirSync(home.root).sort()).toEqual(["lone.py", "near.py"]);
  });

  it("belongs to its own project, though mutsieve has been run in the folder above", async () => {
    const above = projectWith({ ".mutsieve/lock": "", "a/setup.py": "", "a/m.py": INVERT });
    const args = [COMMAND, "analyze", "a/m.py", "--json", "--python", above.python];
    const { stdout } = await execa(process.execPath, args, { cwd: above.root });
    expect(JSON.parse(stdout).file).toBe("m.py");
  });

  it.each(["my-script.py", "calendar.py", "scripts/job.py"])(
    "may be %s, which a plain import would not find",
    async (file) => {
      const sibling = file.replace(/[^/]+$/, "sibling.py");
      const project = projectWith({ [file]: `import sibling\n${INVERT}`, [sibling]: "" });
      const { crashes } = await fuzzed(project, file, "--calls", "3");
      expect(crashes).toMatchObject([{ file, line: 3 }]);
      expect((await runRegressionTests(project, crashes)).stdout).toMatch(
        /ZeroDivisionError.*1 failed/s,
      );
    },
  );

  it.each([
    [["missing.py"], "missing.py does not exist"],
    [["notes.txt"], "notes.txt is not a Python file"],
    [["broken.py"], "syntax error on line 1"],
    [["needy.py"], "No module named 'not_installed'"],
    [["script.py"], 'under `if __name__ == "__main__":`'],
    [["good.py", "-f", "inverd"], "Did you mean invert?"],
    [["good.py", "-o", "good.py"], "it is the name of a Python file"],
    [["good.py", "-n", "101"], "modelInputs"],
  ])("is refused with exit code 2 for %j", async (args, message) => {
    const project = projectWith({
      "notes.txt": "",
      "broken.py": "def f(:\n",
      "needy.py": `import not_installed\n${INVERT}`,
      "script.py": `${INVERT}raise SystemExit(0)\n`,
      "good.py": INVERT,
    });
    const { exitCode, stderr } = await project.mutsieve("fuzz", ...args);
    expect(stderr).toContain(message);
    expect(exitCode).toBe(2);
  });
});

describe("the fuzzing tools over MCP", () => {
  it("fuzz a function or a file, and page the crashes", async () => {
    const many = Array.from({ length: 30 }, (_, n) => `def f${n}():\n    return 1 / 0\n`).join("");
    const { call } = await connect(
      projectWith({ "one.py": `${INVERT}def ok(): ...\n`, "many.py": many }),
    );

    const one = await call("fuzz_test_function_tool", {
      file_path: "one.py",
      function_name: "invert",
    });
    expect(one.data).toMatchObject({
      totals: { functions: 1 },
      crashes: [{ call: "one.invert(0)" }],
    });
    expect(one.text).toContain(one.data.crashes[0].test.split("\n").at(-2).trim());
    const clean = await call("fuzz_python_file", { file_path: "one.py", specific_function: "ok" });
    expect(clean.text).toContain("No crashes in 1 call to 1 function");

    const first = await call("fuzz_python_file", { file_path: "many.py", seed: 7 });
    const offset = first.data.crashes.length;
    expect(first.text).toContain(`seed=7 and offset=${offset}`);
    expect(JSON.stringify(first.data).length).toBeLessThan(28_000);
    const next = await call("fuzz_python_file", { file_path: "many.py", seed: 7, offset });
    expect(next.data.crashes[0].function).toBe(`f${offset}`);
  });

  it("stay inside the project, through links too", async () => {
    const other = projectWith({ "secret.py": INVERT });
    const project = projectWith({});
    symlinkSync(other.path("secret.py"), project.path("link.py"));
    const { call } = await connect(project);
    for (const tool of ["analyze_python_code", "fuzz_python_file"]) {
      for (const file_path of [other.path("secret.py"), "link.py"]) {
        expect(await call(tool, { file_path })).toMatchObject({
          isError: true,
          text: expect.stringContaining("is outside the project"),
        });
      }
    }
  });
});
