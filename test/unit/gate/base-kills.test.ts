import { existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { withBaseCopy } from "../../../src/gate/base-copy.js";
import { baseKills } from "../../../src/gate/base-kills.js";
import { NoTestsError } from "../../../src/judge/baseline/failing-suite.js";
import { ExitCode, MutsieveError } from "../../../src/model/errors.js";
import { changesSince } from "../../../src/project/git.js";
import { readProjectFiles } from "../../../src/project/project.js";
import { withScratchStore } from "../../../src/store/store.js";
import { Project } from "../../support/project.js";
import { commitAll, SHOP, startRepository } from "../../support/shop.js";

const TESTS = "tests/test_shop.py";
const RED = new MutsieveError("They fail.", "", ExitCode.TestsFail);

/** Asks twice for the kills of an edited test file. `last` alters the stored run of main. */
function killsWith(run, last) {
  const shop = new Project({ ...SHOP, "tests/test_other.py": "" });
  startRepository(shop.root);
  const { snapshot } = readProjectFiles(shop.root);
  shop.edit(TESTS, "== 6", "> 0");
  const project = readProjectFiles(shop.root);
  const base = { commit: "main", paths: changesSince(project, "main").paths, renames: new Map() };
  return withScratchStore(async (store) => {
    const ofMain = { scope: { targets: [] }, runner: "fast", pytestArgs: [], snapshot };
    vi.spyOn(store.run, "read").mockReturnValue(last && { ...ofMain, ...last });
    const ask = () =>
      baseKills({ project, store, context: {} }, base, [TESTS], { pytestArgs: [], run });
    await ask();
    return ask();
  });
}

test.each([
  ["a whole run of the merge base", {}, 0],
  ["no run", undefined, 1],
  ["a run of another commit", { snapshot: {} }, 1],
  ["a run of one module", { scope: { targets: ["shop.fees"] } }, 1],
  ["a run of other operators", { scope: { targets: [], operators: ["all"] } }, 1],
  ["a run of fewer tests", { pytestArgs: ["-k", "fee"] }, 1],
])("with %s stored, only the edited tests are run, and at most once", async (_, last, runs) => {
  const run = vi.fn();
  await killsWith(run, last);
  expect(run.mock.calls.map(([{ pytestArgs }]) => pytestArgs)).toEqual(
    Array(runs).fill(["--ignore=tests/test_other.py"]),
  );
});

test.each([
  ["none is collected", [new NoTestsError({ driver: "pytest", command: [] })], []],
  ["one fails", [RED, undefined], []],
  ["all fail", [RED, new NoTestsError({ driver: "pytest", command: [] })], undefined],
])("when %s at the merge base", async (_, [strict, lenient], expected) => {
  const run = async ({ skipFailing }) => {
    const error = skipFailing ? lenient : strict;
    if (error) throw error;
  };
  expect(await killsWith(run)).toEqual(expected);
});

test("the copy has the old files and the ignored ones, and writes through no link", async () => {
  const old = { "a.py": "a = 1\n", "b.py": "b = 1\n", "data/rates": "1", notes: "n" };
  const [project, outside] = [new Project({ ...old, ".gitignore": "built.py" }), new Project()];
  startRepository(project.root);
  project.write({
    "a.py": "a = 2\n",
    "new.py": "",
    "built.py": "v = 1\n",
    data: null,
    notes: null,
  });
  project.write({ "notes/first": "f" });
  renameSync(project.path("b.py"), project.path("c.py"));
  symlinkSync(outside.root, project.path("data"));
  commitAll(project.root);
  const files = readProjectFiles(project.root);
  const copy = await withBaseCopy(
    files,
    "main",
    changesSince(files, "main").paths,
    async (root) => {
      expect(readdirSync(root).sort().join(" ")).toBe(
        ".git .gitignore a.py b.py built.py data notes",
      );
      for (const [name, text] of Object.entries(old))
        expect(readFileSync(join(root, name), "utf8")).toBe(text);
      return root;
    },
  );
  expect([existsSync(copy), readdirSync(outside.root)]).toEqual([false, []]);
});
