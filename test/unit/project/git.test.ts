import { renameSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { changesSince, headCommit, mergeBase } from "../../../src/project/git.js";
import { readProjectFiles } from "../../../src/project/project.js";
import { Project } from "../../support/project.js";
import { commitAll, git, startRepository } from "../../support/shop.js";

const BODY = Array.from({ length: 10 }, (_, line) => `value_${line} = ${line}\n`).join("");

function repository(files) {
  const project = new Project({ "src/shop/__init__.py": "", ...files });
  startRepository(project.root);
  return project;
}

function changedLines({ root }) {
  return Object.fromEntries(changesSince(readProjectFiles(root), mergeBase(root, "main")).lines);
}

describe("changed lines", () => {
  test("committed, staged, unstaged and untracked lines count, and later ones on main do not", () => {
    const project = repository({ "src/shop/a.py": BODY, ".gitignore": "generated.py" });
    git(project.root, "switch", "--quiet", "main");
    project.edit("src/shop/a.py", "= 9", "= 'main'");
    commitAll(project.root);
    git(project.root, "switch", "--quiet", "feature");
    project.edit("src/shop/a.py", "= 0", "= 'committed'");
    commitAll(project.root);
    project.edit("src/shop/a.py", "= 2", "= 'staged'");
    git(project.root, "add", ".");
    project.edit("src/shop/a.py", "= 4", "= 'unstaged'");
    project.write({ "src/shop/b.py": "b = 1\nc = 2", "src/shop/generated.py": "g = 1\n" });
    git(project.root, "status");
    const before = project.snapshot();
    expect(changedLines(project)).toEqual({
      "src/shop/a.py": [1, 3, 5].map((line) => [line, line]),
      "src/shop/b.py": [[1, 2]],
    });
    expect(project.snapshot()).toEqual(before);
  });

  test("untracked settings and data beside the code count, and other untracked files do not", () => {
    const project = repository({});
    project.write({ "setup.cfg": "[mutmut]", "src/shop/rates.csv": "1", "out.log": "" });
    expect(changesSince(readProjectFiles(project.root), "main").paths).toEqual([
      { after: "setup.cfg" },
      { after: "src/shop/rates.csv" },
    ]);
  });

  test("a rename changes only its edited lines, whatever git's settings are", () => {
    const project = repository({ "src/shop/a.py": BODY, ".gitattributes": "*.py -diff" });
    const settings = { noprefix: "true", renames: "false", external: "false", context: "9" };
    for (const [key, value] of Object.entries(settings))
      git(project.root, "config", `diff.${key}`, value);
    renameSync(project.path("src/shop/a.py"), project.path("src/shop/b.py"));
    project.edit("src/shop/b.py", "= 4", "= 44");
    expect(changedLines(project)).toEqual({ "src/shop/b.py": [[5, 5]] });
  });

  test("any file name, and any content, is read back from git's diff", () => {
    const name = fc.string({ unit: fc.constantFrom(..." \t\n\"'\\*?[:-é😀a\x07"), minLength: 1 });
    const line = fc.constantFrom("x = 1", "++ b/other.py", "@@ -1 +9,9 @@", "diff --git a b");
    const files = fc.dictionary(name, fc.array(line, { minLength: 1 }), { minKeys: 1 });
    const property = fc.property(files, (named) => {
      const project = repository({});
      const entries = Object.entries(named).map(([each, lines]) => [`src/shop/${each}.py`, lines]);
      project.write(Object.fromEntries(entries.map(([path, lines]) => [path, lines.join("\n")])));
      const { root } = project;
      const layout = { sources: entries.map(([path]) => path) };
      expect(changesSince({ ...readProjectFiles(root), layout }, "main").lines).toEqual(
        new Map(entries.map(([path, lines]) => [path, [[1, lines.length]]])),
      );
    });
    fc.assert(property, { seed: 6, numRuns: 8 });
  });

  test("sources in a nested repository, or with lone carriage returns, count whole", () => {
    const project = repository({ "src/shop/old.py": "a = 1\rb = 2\r" });
    project.write({ "src/shop/old.py": "a = 1\rb = 3\r", "src/shop/inner/__init__.py": BODY });
    startRepository(project.path("src/shop/inner"));
    const whole = [[1, Number.MAX_SAFE_INTEGER]];
    expect(changedLines(project)).toEqual({
      "src/shop/old.py": whole,
      "src/shop/inner/__init__.py": whole,
    });
  });

  test("the variables that git gives to a worktree's hook do not hide a subfolder's changes", () => {
    const project = repository({ "api/src/shop/__init__.py": BODY });
    git(project.root, "worktree", "add", "--quiet", "../tree");
    project.edit("../tree/api/src/shop/__init__.py", "= 4", "= 44");
    const head = git(project.root, "rev-parse", "HEAD");
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("GIT_DIR", project.path(".git/worktrees/tree"));
    vi.stubEnv("GIT_INDEX_FILE", project.path(".git/worktrees/tree/index"));
    const root = project.path("../tree/api");
    expect(changedLines({ root })).toEqual({ "src/shop/__init__.py": [[5, 5]] });
    // `git --git-dir=.git commit` passes the path on as it was typed.
    vi.stubEnv("GIT_DIR", ".git");
    expect(headCommit(root)).toBe(head);
  });

  test("a repository that only GIT_DIR names is still found", () => {
    const project = repository({ "src/shop/a.py": BODY });
    renameSync(project.path(".git"), project.path("../apart"));
    project.edit("src/shop/a.py", "= 4", "= 44");
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("GIT_DIR", project.path("../apart"));
    vi.stubEnv("GIT_WORK_TREE", project.root);
    expect(changedLines(project)).toEqual({ "src/shop/a.py": [[5, 5]] });
  });

  test.each(["--sparse-index", "--no-sparse-index"])(
    "in a checkout with %s, a stray file is new and an absent one is not deleted",
    (index) => {
      const project = repository({ "other/absent.py": "absent = 1\n" });
      git(project.root, "sparse-checkout", "set", "--cone", index, "src");
      project.write({ "other/stray.py": "stray = 2\n" });
      expect(changesSince(readProjectFiles(project.root), "main").paths).toEqual([
        { after: "other/stray.py" },
      ]);
    },
  );

  test("an unknown ref, an option, an ignored project and a plain folder are refused", () => {
    const project = repository({ ".gitignore": "inner", "inner/src/app/__init__.py": BODY });
    expect(() => mergeBase(project.root, "mian")).toThrow('no commit called "mian"');
    expect(() => mergeBase(project.root, "--all")).toThrow('no commit called "--all"');
    expect(() => changedLines({ root: project.path("inner") })).toThrow("git ignores");
    expect(() => mergeBase(new Project().root, "main")).toThrow("in a git repository");
  });
});
