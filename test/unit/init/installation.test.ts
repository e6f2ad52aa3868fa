import { expect, test } from "vitest";
import { isLocal, ownRequirement, RELEASE } from "../../../src/init/installation.js";
import { Project } from "../../support/project.js";

const URL = "https://example.com/mutsieve.git";

test.each([
  ["an index", undefined, RELEASE, false],
  ["git", { url: URL, vcs_info: { vcs: "git", commit_id: "abc" } }, `git+${URL}@abc`, false],
  [
    "a clone",
    { url: "file:///a", vcs_info: { vcs: "git", commit_id: "b" } },
    "git+file:///a@b",
    true,
  ],
  ["a file", { url: "file:///m.whl", archive_info: {} }, "file:///m.whl", true],
])("a wheel from %s is installed again from there", (_, origin, requirement, local) => {
  const { root } = new Project(origin ? { "direct_url.json": JSON.stringify(origin) } : {});
  expect([ownRequirement(root), isLocal(requirement)]).toEqual([requirement, local]);
});

test("the npm package has no requirement", () => {
  expect(ownRequirement()).toBeUndefined();
});
