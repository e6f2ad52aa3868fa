import { expect, test } from "vitest";
import { isLocal, ownRequirement } from "../../../src/init/installation.js";
import { VERSION } from "../../../src/model/version.js";
import { Project } from "../../support/project.js";

const URL = "https://example.com/mutsieve.git";

test.each([
  ["an index", undefined, `mutsieve==${VERSION}`, false],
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
