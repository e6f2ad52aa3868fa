import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Mirror } from "../../../src/workspace/mirror.js";
import { surroundingsOf } from "../../../src/workspace/surroundings.js";
import { Project, scratchFolder } from "../../support/project.js";

test("neighbours are linked, a conftest is copied, and brackets leave the path", () => {
  const { root } = new Project({ "conftest.py": "", "shared/data": "", "app[1]/a.py": "" });
  const { place, plan } = surroundingsOf(join(root, "app[1]"));
  const top = root.slice(1);
  expect(place).toBe(`${top}/app_1_`);
  expect(["conftest.py", "app_1_"].map((name) => plan.get(`${top}/${name}`).kind)).toEqual([
    "file",
    "folder",
  ]);
  expect(plan.get(`${top}/shared`)).toEqual({ kind: "link", target: join(root, "shared") });
});

test("git sees the same history in the copy, and cannot change the real one", () => {
  const { root } = new Project({ "a.py": "" });
  const git = (cwd: string, ...words: string[]) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...words], {
      cwd,
      encoding: "utf8",
    });
  git(root, "init", "-q");
  git(root, "commit", "--allow-empty", "-qm", "first");
  const { place, plan } = surroundingsOf(root);
  const mirror = new Mirror(scratchFolder(), {});
  mirror.repair(plan, [...plan.keys()]);
  const copy = join(mirror.root, place);
  git(copy, "commit", "--allow-empty", "-qm", "second");
  expect([copy, root].map((each) => git(each, "log", "--format=%s"))).toEqual([
    "second\nfirst\n",
    "first\n",
  ]);
});
