import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { unique } from "../model/collections.js";
import { errorCode, MutsieveError } from "../model/errors.js";
import type { LineRange } from "../model/run.js";
import { quotedTail } from "../model/wording.js";
import { isFile, isWithin, remove } from "../system/files.js";
import { isSettingsFile } from "./config-files.js";
import { type ChangedPath, type Hunk, hunksByFile, namedChanges } from "./git-diff.js";
import type { ProjectFiles } from "./project.js";

const MAX_OUTPUT_BYTES = 256 << 20;
const EVERY_LINE: LineRange = [1, Number.MAX_SAFE_INTEGER];
/** Settings that, with the flags of `diff`, keep a user's configuration from changing git's output. */
const SETTINGS = [
  "core.bigFileThreshold=2m",
  "core.quotePath=true",
  "core.splitIndex=false",
  "core.safecrlf=false",
  // Git 2.39 crashes on a diff with a sparse index that holds a file outside the checkout.
  "index.sparse=false",
];
const DIFF = ["diff", "--relative", "--find-renames", "--no-ext-diff", "--no-color"];
const PATCH = [
  ...["--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--ignore-cr-at-eol"],
  ...["--no-textconv", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"],
];

/** Git gives these to a hook. They are right only in the top folder, where the hook starts. */
const HOOK_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

function repositoryOf(root: string): string | undefined {
  if (existsSync(join(root, ".git"))) return root;
  return root === dirname(root) ? undefined : repositoryOf(dirname(root));
}

/** With no `.git` in or above the project, only the variables can say where its repository is. */
function gitEnvironment(root: string): NodeJS.ProcessEnv {
  if (repositoryOf(root) === undefined) return process.env;
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !HOOK_VARIABLES.test(name)),
  );
}

interface GitOptions {
  env?: Record<string, string>;
  input?: string;
  settings?: string[];
}

function attempt(root: string, args: string[], { env, input, settings = [] }: GitOptions = {}) {
  const flags = [...SETTINGS, ...settings].flatMap((each) => ["-c", each]);
  const result = spawnSync("git", [...flags, ...args], {
    cwd: root,
    env: { ...gitEnvironment(root), GIT_DIFF_OPTS: undefined, GIT_LITERAL_PATHSPECS: "0", ...env },
    input,
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  if (errorCode(result.error) === "ENOENT")
    throw new MutsieveError(
      "--since and --revert need git, which is not on the PATH.",
      "Install git.",
    );
  if (errorCode(result.error) === "ENOBUFS") {
    throw new MutsieveError(
      `The changes come to more than ${MAX_OUTPUT_BYTES >> 20} MB.`,
      "Give --since a nearer commit, or run without it.",
    );
  }
  return result;
}

function git(root: string, args: string[], options?: GitOptions): string {
  const { status, stdout, stderr } = attempt(root, args, options);
  if (status === 0) return stdout.toString().replace(/\n$/, "");
  throw new MutsieveError(
    `git ${args[0]} failed in ${root}:\n${quotedTail(String(stderr), 8)}`,
    "--since and --revert need the project to be in a git repository that this user can read.",
  );
}

/** The last commit that `ref` and the checked-out commit share. */
export function mergeBase(root: string, ref: string): string {
  const isShallow = git(root, ["rev-parse", "--is-shallow-repository"]) === "true";
  const answer = (...args: string[]) => ask(root, ...args);
  const commit = answer("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  const base = commit && answer("merge-base", commit, "HEAD");
  if (base) return base;
  const problem = commit
    ? `${ref} and HEAD have no commit in common`
    : `git knows no commit called "${ref}"`;
  if (!isShallow)
    throw new MutsieveError(`${problem}.`, "Check the name, or `git fetch` the branch.");
  throw new MutsieveError(
    `${problem} in this shallow clone.`,
    "Fetch the history: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'\nIn GitHub Actions, give actions/checkout `fetch-depth: 0`. In GitLab, set `GIT_DEPTH: 0`.",
  );
}

export interface Commit {
  id: string;
  shortId: string;
  /** The first, for a merge. */
  parent: string;
  subject: string;
  paths: ChangedPath[];
}

export function readCommit(root: string, ref: string): Commit {
  git(root, ["rev-parse", "--git-dir"]);
  const format = [
    "log",
    "-1",
    "--no-show-signature",
    "--format=%H%n%h%n%P%n%s",
    "--end-of-options",
  ];
  const lines = attempt(root, [...format, `${ref}^{commit}`, "--"]).stdout.toString();
  const [id, shortId = "", parents = "", subject = ""] = lines.split("\n");
  const [parent] = parents.split(" ");
  if (!id) throw new MutsieveError(`git knows no commit called "${ref}".`, "Check the name.");
  if (!parent) {
    throw new MutsieveError(
      `${shortId} has no parent, so there is no older code to go back to.`,
      "In a shallow clone, fetch more history: git fetch --deepen=1",
    );
  }
  const paths = namedChanges(git(root, [...DIFF, "--name-status", "-z", parent, id, "--"]));
  return { id, shortId, parent, subject, paths };
}

/** `current` with the changes from `base` to `other`. Absent if they conflict with its own. */
export function mergedText(current: string, base: string, other: string): string | undefined {
  const folder = mkdtempSync(join(tmpdir(), "mutsieve-git-"));
  try {
    const texts = { current, base, other };
    for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text);
    const { status, stdout } = attempt(folder, ["merge-file", "--stdout", ...Object.keys(texts)]);
    return status === 0 ? stdout.toString() : undefined;
  } finally {
    remove(folder);
  }
}

/** Git finds the renames of untracked files only once they are in an index, so use a copy of it. */
function withUntracked<T>(root: string, paths: string[], use: (options: GitOptions) => T): T {
  const gitPath = (name: string) => resolve(root, git(root, ["rev-parse", "--git-path", name]));
  const folder = mkdtempSync(join(tmpdir(), "mutsieve-git-"));
  try {
    const env = {
      GIT_INDEX_FILE: join(folder, "index"),
      GIT_OBJECT_DIRECTORY: join(folder, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(gitPath("objects")),
    };
    mkdirSync(env.GIT_OBJECT_DIRECTORY);
    const index = gitPath("index");
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    if (paths.length > 0) {
      const add = ["add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"];
      git(root, add, {
        // Git refuses to add a file outside a sparse checkout, and has --sparse only from 2.34.
        settings: ["core.sparseCheckout=false"],
        env: { ...env, GIT_LITERAL_PATHSPECS: "1" },
        input: paths.join("\0"),
      });
    }
    return use({ env });
  } finally {
    remove(folder);
  }
}

export interface Changes {
  paths: ChangedPath[];
  /** The added and edited lines of the project's sources. */
  lines: Map<string, LineRange[]>;
  /** The hunks of every changed text file that still exists. */
  hunks: Map<string, Hunk[]>;
}

/** What changed from `commit` to the files as they are now. Paths are relative to the project. */
export function changesSince({ root, layout, tree }: ProjectFiles, commit: string): Changes {
  if (attempt(root, ["check-ignore", "--quiet", "."]).status === 0 && !git(root, ["ls-files"])) {
    throw new MutsieveError(
      `git ignores ${root}, so it cannot tell what has changed there.`,
      "Commit the project, or run without --since.",
    );
  }
  const untracked = git(root, ["ls-files", "-z", "--others", "--exclude-standard"]).split("\0");
  // Other untracked files are mostly output, such as logs and reports.
  const codeFolders = unique(layout.sources.map(dirname)).filter((folder) => folder !== ".");
  const newFiles = untracked.filter(
    (path) =>
      tree.entries.has(path) &&
      (path.endsWith(".py") ||
        isSettingsFile(path) ||
        codeFolders.some((folder) => isWithin(path, folder))),
  );
  const { paths, hunks } = withUntracked(root, newFiles, (options) => ({
    paths: namedChanges(git(root, [...DIFF, "--name-status", "-z", commit, "--"], options)),
    hunks: hunksByFile(
      [
        git(root, [...DIFF, ...PATCH, "--text", commit, "--", "*.py"], options),
        git(
          root,
          [...DIFF, ...PATCH, "--irreversible-delete", commit, "--", ".", ":!*.py"],
          options,
        ),
      ].join("\n"),
    ),
  }));
  // Git shows no lines for a submodule or a nested repository.
  const repositories = [...paths.map(({ after }) => after ?? ""), ...untracked]
    .map((path) => path.replace(/\/$/, ""))
    .filter((path) => tree.entries.get(path)?.kind === "folder");
  const lines = new Map<string, LineRange[]>();
  for (const path of layout.sources) {
    // Python ends a line at a lone carriage return, and git does not.
    const countsOtherwise =
      hunks.has(path) && /\r(?!\n)/.test(readFileSync(join(root, path), "latin1"));
    if (countsOtherwise || repositories.some((folder) => isWithin(path, folder)))
      hunks.set(path, [{ before: EVERY_LINE, after: EVERY_LINE }]);
    const added = hunks
      .get(path)
      ?.map(({ after }) => after)
      .filter(([first, last]) => first <= last);
    if (added?.length) lines.set(path, added);
  }
  return { paths, lines, hunks };
}

/** A file's bytes at a commit. */
export function fileAt(root: string, commit: string, path: string): Buffer {
  return attempt(root, ["cat-file", "blob", `${commit}:./${path}`]).stdout;
}

/** A file at `commit` and now, for a Python helper. Latin-1 carries any bytes through JSON. */
export function bothVersions(root: string, commit: string, { before, after }: ChangedPath) {
  const isThere = after !== undefined && isFile(join(root, after));
  return {
    before: before === undefined ? "" : fileAt(root, commit, before).toString("latin1"),
    after: isThere ? readFileSync(join(root, after), "latin1") : "",
  };
}

/** The project's folder within its repository, which is where CI systems count paths from. */
export function folderInRepository(root: string): string {
  return relative(repositoryOf(root) ?? root, root);
}

/** What git prints, or nothing if it fails or is not installed. */
function ask(root: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", args, { cwd: root, env: gitEnvironment(root) });
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** The commit that is checked out, if git can tell. */
export function headCommit(root: string): string | undefined {
  return ask(root, "rev-parse", "--verify", "HEAD");
}

/** The branch that requests are merged into: the remote's default, else the likeliest local one. */
export function defaultBranch(root: string): string {
  const remote = ask(root, "symbolic-ref", "refs/remotes/origin/HEAD");
  const exists = (name: string) => ask(root, "rev-parse", "--verify", `refs/heads/${name}`);
  return (
    remote?.replace("refs/remotes/origin/", "") ??
    ["main", "master"].find(exists) ??
    (ask(root, "branch", "--show-current") || "main")
  );
}
