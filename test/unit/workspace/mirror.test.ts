import {
  chmodSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Mirror, type Plan, type Planned } from "../../../src/workspace/mirror.js";
import { Project, scratchFolder } from "../../support/project.js";

const file = (text: string): Planned => ({
  kind: "file",
  origin: Buffer.from(text),
  digest: text,
  mode: 0o644,
  modified: 0,
});

function mirrored() {
  const outside = new Project({ "a.py": "theirs" }).root;
  const plan: Plan = new Map();
  plan
    .set("src", { kind: "folder" })
    .set("src/a.py", file("aa"))
    .set("link", { kind: "link", target: outside });
  const mirror = new Mirror(scratchFolder(), {});
  mirror.repair(plan, mirror.differences(plan));
  return { mirror, plan, outside, at: (path: string) => join(mirror.root, path) };
}

test.each<[string, (at: (path: string) => string) => void, string[]]>([
  ["an edit of the same size", (at) => writeFileSync(at("src/a.py"), "bb"), ["src/a.py"]],
  ["a locked folder", (at) => chmodSync(at("src"), 0), ["src", "src/a.py"]],
  [
    "a link for a folder",
    (at) => {
      rmSync(at("src"), { recursive: true });
      symlinkSync("link", at("src"));
    },
    ["src", "src/a.py"],
  ],
  [
    "another tool's cache",
    (at) => {
      mkdirSync(at("__pycache__"));
      for (const name of ["a.pyc", "a.nbi"]) writeFileSync(at(`__pycache__/${name}`), "");
    },
    ["__pycache__/a.nbi"],
  ],
])("%s is found and repaired, and nothing outside changes", (_, change, paths) => {
  const { mirror, plan, outside, at } = mirrored();
  change(at);
  expect(mirror.differences(plan)).toEqual(paths);
  mirror.repair(plan, paths);
  expect(mirror.differences(plan)).toEqual([]);
  expect(
    [at("src/a.py"), join(outside, "a.py")].map((path) => readFileSync(path, "utf8").trim()),
  ).toEqual(["aa", "theirs"]);
});

test("a source's time follows its content, so that Python sees every patch", () => {
  const { mirror, plan, at } = mirrored();
  const [first, second, third] = ["aa", "bb", "aa"].map((text) => {
    mirror.repair(plan.set("src/a.py", file(text)), ["src/a.py"]);
    return statSync(at("src/a.py")).mtimeMs;
  });
  expect([first === second, first === third]).toEqual([false, true]);
});
