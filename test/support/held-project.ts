import { existsSync, writeFileSync } from "node:fs";
import { expect, vi } from "vitest";
import { PATIENTLY, uniqueName } from "./processes.js";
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

        def test_hold():
            if not is_adult(18) and not os.path.exists(os.environ["SIGNS"] + "released"):
                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
                # The write guard would refuse Python a file that only a mutant makes.
                subprocess.run(["touch", os.environ["SIGNS"] + "reached"])
                while not os.path.exists(os.environ["SIGNS"] + "released"):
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
    reached: () => vi.waitFor(() => expect(existsSync(sign("reached"))).toBe(true), PATIENTLY),
    release: () => writeFileSync(sign("released"), ""),
  };
}
