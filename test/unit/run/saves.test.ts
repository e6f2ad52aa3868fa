import { expect, onTestFinished, test } from "vitest";
import { Saves } from "../../../src/run/saves.js";
import { Project } from "../../support/project.js";
import { SMALL } from "../../support/samples.js";

function watched() {
  const project = new Project({ ...SMALL, "data/rates.csv": "1", "app/a.py": "" });
  const saves = new Saves(project.root);
  saves.touched = ["data/rates.csv"];
  onTestFinished(() => saves.close());
  return { project, saves, next: () => saves.next(undefined) };
}

test("an editor's files and a program's output are no saves, and the tests' data is", async () => {
  const { project, saves, next } = watched();
  const { editSignal } = saves;
  project.write({ ".shop.py.swp": "x", ".#shop.py": "x", "nohup.out": "x", "data/rates.csv": "2" });
  expect(await next()).toEqual(["data/rates.csv"]);
  expect(editSignal.aborted).toBe(false);
});

test("a folder that is replaced is still watched", async () => {
  const { project, saves, next } = watched();
  const { editSignal } = saves;
  project.write({ app: null, "app/deep/b.py": "" });
  expect(await next()).toEqual(["app/a.py", "app/deep/b.py"]);
  expect(editSignal.aborted).toBe(true);
  project.write({ "app/c.py": "" });
  expect(await next()).toEqual(["app/c.py"]);
});

test("breaking the settings calls for a run, and so does mending them", async () => {
  const { project, next } = watched();
  project.write({ "pyproject.toml": "[tool" });
  await next();
  project.write({ "pyproject.toml": "[tool.mutsieve]\njobs = 1\n" });
  expect(await next()).toEqual(["pyproject.toml"]);
});

test("the deletion of the project's folder ends the wait with a plain error", async () => {
  const { project, next } = watched();
  project.write({ ".": null });
  await expect(next()).rejects.toMatchObject({
    problem: `The project folder ${project.root} was deleted or moved.`,
    exitCode: 2,
  });
});
