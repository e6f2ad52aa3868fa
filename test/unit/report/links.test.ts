import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { linkBaseInCi } from "../../../src/report/links.js";

test.each([
  [
    { GITHUB_SERVER_URL: "https://example.com", GITHUB_REPOSITORY: "a/b", GITHUB_SHA: "c" },
    "https://example.com/a/b/blob/c",
  ],
  [
    { CI_PROJECT_URL: "https://example.com/a/b", CI_COMMIT_SHA: "c" },
    "https://example.com/a/b/-/blob/c",
  ],
  [{}, undefined],
])("a job with %o links to %s", (env, base) => {
  expect(linkBaseInCi(tmpdir(), env)).toBe(base);
});
