import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { findRoot, projectPath } from "../../../src/project/root.js";
import { locateFile } from "../../../src/project/target-file.js";
import { Project } from "../../support/project.js";

test("a project that is typed in another letter case gets the case on the disk", () => {
  const files = { "pyproject.toml": "", "cart.py": "" };
  const project = new Project(files, { name: "Shop" });
  const typed = project.root.replace(/Shop$/, "shop");
  // Where case matters, a second folder and the system's answer stand in for macOS.
  if (!existsSync(typed)) {
    mkdirSync(typed);
    project.write({ "../shop/cart.py": "" });
    const { native } = realpathSync;
    const spy = vi.spyOn(realpathSync, "native");
    spy.mockImplementation((path) => native(path.replace(typed, project.root)));
    onTestFinished(() => spy.mockRestore());
  }
  const file = `${typed}/cart.py`;
  expect(findRoot(typed)).toBe(project.root);
  expect(projectPath(project.root, file)).toBe("cart.py");
  expect(locateFile({ file })).toEqual({ root: project.root, path: "cart.py" });
});
