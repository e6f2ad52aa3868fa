import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const COMMAND = join(REPOSITORY, "dist/bin/mutsieve.js");

/** The interpreter of an environment that `scripts/python-tools.mjs` makes. */
export function python(environment = "mutmut-newest") {
  return join(REPOSITORY, ".tools", environment, "bin/python");
}

export function scratchFolder() {
  return mkdtempSync(join(process.env.TEST_SCRATCH, "t"));
}

/** Removes the indentation of a template literal. */
export function dedent(text) {
  if (!text.startsWith("\n")) return text;
  const indent = /^\n+( *)/.exec(text)[1];
  return `${text.replaceAll(`\n${indent}`, "\n").slice(1).trimEnd()}\n`;
}

/** A throwaway Python project, and the built command aimed at it. */
export class Project {
  /** `files` maps paths to their text or bytes. `python: null` leaves the choice to mutsieve. */
  constructor(files = {}, { name = "project", python: interpreter = python(), env = {} } = {}) {
    this.root = join(scratchFolder(), name);
    this.python = interpreter;
    this.env = env;
    mkdirSync(this.root);
    this.write(files);
  }

  static fromFixture(fixture, options = {}) {
    const project = new Project({}, options);
    cpSync(join(REPOSITORY, "fixtures", fixture), project.root, {
      recursive: true,
      filter: (path) => !path.endsWith(".mutsieve"),
    });
    return project;
  }

  path(name) {
    return join(this.root, name);
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  /** `null` removes a file. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      if (content === null) rmSync(this.path(name), { recursive: true });
      else writeFileSync(this.path(name), typeof content === "string" ? dedent(content) : content);
    }
  }

  edit(name, from, to) {
    if (!this.read(name).includes(from)) throw new Error(`${name} does not hold ${from}`);
    writeFileSync(
      this.path(name),
      this.read(name).replace(from, () => to),
    );
  }

  /** The bytes of every file of the user's. */
  snapshot() {
    const files = readdirSync(this.root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.root, join(entry.parentPath, entry.name)))
      .filter((name) => !name.startsWith(".mutsieve/"));
    return Object.fromEntries(files.map((name) => [name, readFileSync(this.path(name), "base64")]));
  }

  /** Runs the command. It does not reject: check `exitCode`. */
  mutsieve(verb, ...args) {
    const interpreter = this.python ? ["--python", this.python] : [];
    return execa(
      process.execPath,
      [COMMAND, verb, "--project", this.root, ...interpreter, ...args],
      {
        env: this.env,
        reject: false,
        stdin: "ignore",
      },
    );
  }

  /** The JSON answer of a command that must succeed. */
  async json(verb, ...args) {
    const { exitCode, stdout, stderr } = await this.mutsieve(verb, "--json", ...args);
    if (exitCode !== 0) throw new Error(`mutsieve ${verb} exited with ${exitCode}:\n${stderr}`);
    return JSON.parse(stdout);
  }

  /** Every mutant of the JSON report, with its file and that file's source. */
  async mutants() {
    const { stdout } = await this.mutsieve("report", "--format", "json");
    return Object.entries(JSON.parse(stdout).files).flatMap(([file, { source, mutants }]) =>
      mutants.map((mutant) => ({ ...mutant, file, source })),
    );
  }

  async statuses() {
    return Object.fromEntries((await this.mutants()).map(({ id, status }) => [id, status]));
  }

  /** Plain pytest, in the project itself. */
  pytest(...args) {
    return execa(this.python, ["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", ...args], {
      cwd: this.root,
      env: this.env,
      reject: false,
    });
  }
}
