import fs, { mkdirSync, rmSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { planChange, wholeFile } from "../../../src/init/change.js";
import { explained, interrupted } from "../../../src/model/errors.js";
import { writeNewFile } from "../../../src/new-tests/paths.js";
import { cacheRoot } from "../../../src/system/cache.js";
import { checkCache, claimCache, diagnose } from "../../../src/system/faults.js";
import { Project, scratchFolder } from "../../support/project.js";

/** Filling a disk, or making one read-only even for root, takes privileges that a test lacks. */
function replaced(name) {
  const spy = vi.spyOn(fs, name);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

const failure = (code, more = {}) => Object.assign(new Error(code), { code, ...more });
const ROOMY = { bsize: 4096, blocks: 900, bfree: 900, bavail: 900, files: 900, ffree: 900 };

function places() {
  const root = scratchFolder();
  return { root, store: join(root, ".mutsieve"), cache: claimCache(root) };
}

test("a deleted cache explains any error but an interruption, even once its folder is back", () => {
  const where = places();
  const [error, stop] = [new Error("The tests fail."), interrupted()];
  expect(diagnose(error, where)).toBe(error);
  rmSync(where.cache, { recursive: true });
  mkdirSync(where.cache);
  expect(() => checkCache(where.cache)).toThrow(`${cacheRoot()}, was deleted while it was in use`);
  expect(diagnose(error, where).problem).toContain("was deleted");
  expect(diagnose(stop, where)).toBe(stop);
  expect(() => checkCache(claimCache(where.root))).not.toThrow();
});

test.each([{ bfree: 1, bavail: 1 }, { ffree: 0 }])("a cache disk with %j is full", (lacking) => {
  const where = places();
  replaced("statfsSync").mockReturnValue({ ...ROOMY, ...lacking });
  const problem = `The disk that holds mutsieve's cache, ${cacheRoot()}, is full.`;
  expect(() => checkCache(where.cache)).toThrow(problem);
  expect(diagnose(new Error("The tests fail."), where).problem).toBe(problem);
});

test("a file system that reports no sizes is not taken for full", () => {
  const { cache } = places();
  replaced("statfsSync").mockReturnValue({
    bsize: 0,
    blocks: 0,
    bfree: 0,
    bavail: 0,
    files: 0,
    ffree: 0,
  });
  expect(() => checkCache(cache)).not.toThrow();
});

test("a write that found no room names its own disk", () => {
  const where = places();
  const errors = [
    failure("SQLITE_FULL"),
    failure("ENOSPC", { path: join(where.root, "a"), dest: join(where.cache, "a") }),
    failure("EDQUOT", { path: "/other/a" }),
  ];
  expect(errors.map((error) => diagnose(error, where).problem)).toEqual([
    `The disk that holds the project, ${where.root}, is full.`,
    `The disk that holds mutsieve's cache, ${cacheRoot()}, is full.`,
    "The disk that holds /other/a is full.",
  ]);
});

test("a read-only project is told from a read-only cache", () => {
  const where = places();
  const missing = failure("ENOENT", { path: where.store });
  expect(diagnose(missing, where)).toBe(missing);
  replaced("accessSync").mockImplementation(() => {
    throw failure("EROFS");
  });
  expect(diagnose(missing, where).problem).toContain(`The project ${where.root} is read-only`);
  expect(diagnose(failure("EACCES", { path: where.cache }), where).fix).toContain(
    "MUTSIEVE_CACHE_DIR",
  );
});

test("a read-only target of `init` or `kill` is named, and the cache is not blamed", () => {
  const project = new Project({ "empty.json": "", "kept.json": "{}" });
  replaced("accessSync").mockImplementation(() => {
    throw failure("EACCES");
  });
  const plans = ["empty.json", "new/file.json", "kept.json"].map((name) =>
    planChange(wholeFile(project.path(name), "{}")),
  );
  expect(plans).toMatchObject([
    { action: "manual", reason: "it or its folder is read-only", after: "{}" },
    { action: "manual", reason: "the folder project is read-only" },
    { action: "keep" },
  ]);
  expect(() => writeNewFile(project.root, "tests/test_a.py", "")).toThrow(
    "tests/test_a.py cannot be written, as its folder is read-only.",
  );
  expect(explained(failure("EACCES", { path: "/a/report.html" })).message).toBe(
    "Access to /a/report.html is denied.\nCheck the permissions of that path and of its folder, then run again.",
  );
});
