import { writeFileSync } from "node:fs";
import { vi } from "vitest";
import { PATIENTLY, processesMentioning, uniqueName } from "./processes.js";
import { Project } from "./project.js";
import { SMALL } from "./samples.js";

/** The small sample, whose run stops at the first mutant of `is_adult` until it is released. */
export function heldProject() {
  const name = uniqueName();
  const project = new Project(
    {
      ...SMALL,
      "pyproject.toml": "[tool.mutsieve]\ntimeout_constant = 200\n",
      // By its name it runs last, so one mutant has its verdict by then.
      "test_wait.py": `
        import os, subprocess, sys, time
        from shop import is_adult

        # Had Python looked for the sign, its arrival would outdate the verdicts.
        def is_held():
            return subprocess.run(["test", "-e", os.environ["SIGNS"] + "released"]).returncode

        def test_hold():
            if not is_adult(18) and is_held():
                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
                while is_held():
                    time.sleep(0.05)
      `,
    },
    { name },
  );
  const sign = (word) => project.path(`../${word}`);
  project.env = { SIGNS: sign("") };
  return {
    project,
    name,
    reached: () =>
      vi.waitUntil(
        async () => (await processesMentioning(name)).some((line) => line.includes("time.sleep")),
        PATIENTLY,
      ),
    release: () => writeFileSync(sign("released"), ""),
  };
}
