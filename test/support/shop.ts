import { cpSync } from "node:fs";
import { execaSync } from "execa";
import { Project, python } from "./project.js";

/** `fee` is fully tested. `discount` has survivors, and no test calls `is_bulk`. */
export const SHOP = {
  "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
  "src/shop/__init__.py": "",
  "src/shop/fees.py": `
    def fee(weight):
        return weight * 2
  `,
  "src/shop/prices.py": `
    def discount(total):
        if total > 100:
            return 10
        return 0


    def is_bulk(count):
        return count > 9
  `,
  "tests/test_shop.py": `
    from shop.fees import fee
    from shop.prices import discount


    def test_fee():
        assert fee(3) == 6


    def test_discount():
        assert discount(500) == 10
        assert discount(5) == 0
  `,
};

export function git(folder, ...args) {
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgSign=false"];
  return execaSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd: folder })
    .stdout;
}

export function commitAll(folder) {
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change");
}

/** Commits the folder's files to `main`, and starts a branch. */
export function startRepository(folder) {
  git(folder, "init", "--quiet", "--initial-branch=main");
  commitAll(folder);
  git(folder, "switch", "--quiet", "--create", "feature");
}

/** The project in another folder, as a CI job gets it: with or without its cached results. */
export function copyOf(project, { withResults = true } = {}) {
  const copy = new Project({}, { name: "checkout" });
  cpSync(project.root, copy.root, {
    recursive: true,
    filter: (path) => withResults || !path.endsWith(".mutsieve"),
  });
  return copy;
}

export function append(project, name, text) {
  project.write({ [name]: Buffer.from(project.read(name) + text) });
}

/** A command's JSON answer, whatever its exit code. */
export async function answer(project, verb, ...args) {
  const { exitCode, stdout } = await project.mutsieve(verb, "--json", ...args);
  return { exitCode, ...JSON.parse(stdout) };
}

export const places = (survivors) =>
  [...new Set(survivors.map((s) => `${s.file}:${s.line}`))].sort();

/** Has a Python library read `input`, and returns the JSON that the script prints. */
export function readWithPython(script, input) {
  return JSON.parse(execaSync(python(), ["-X", "utf8", "-c", script], { input }).stdout);
}

export const READ_MARKDOWN = `
import json, sys
from markdown_it import MarkdownIt
print(json.dumps(MarkdownIt().enable("table").render(sys.stdin.read())))`;
