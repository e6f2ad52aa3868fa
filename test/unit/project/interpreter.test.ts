import { chmodSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkPytest, findOnPath } from "../../../src/project/interpreter.js";
import { Project } from "../../support/project.js";

const check = (version) => () =>
  checkPytest({ executable: "/env/python", packages: new Map([["pytest", version]]) });

test("a pytest before 7.0 is refused with the way to upgrade it", () => {
  expect(check("6.2.5")).toThrow(
    `has pytest 6.2.5, and mutsieve needs pytest 7.0 or later.\nUpgrade it: /env/python -m pip install "pytest>=7"`,
  );
  for (const version of ["7.0.0", "10.1", "0.1.dev5", "", undefined])
    expect(check(version)).not.toThrow();
});

test("a program is the first executable file of its name on the PATH", () => {
  const folder = new Project({ "a/tool/x": "", "b/tool": "", "c/tool": "" });
  chmodSync(folder.path("c/tool"), 0o755);
  vi.stubEnv("PATH", ["a", "b", "c"].map((name) => folder.path(name)).join(":"));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect([findOnPath("tool"), findOnPath("other")]).toEqual([folder.path("c/tool"), undefined]);
});
