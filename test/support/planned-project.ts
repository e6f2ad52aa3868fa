// A project in memory for tests of the plan: its files, what its tests run, and some verdicts.
import { planRun } from "../../src/judge/plan/reuse.js";
import { suiteSchema, unusedFile } from "../../src/model/suite.js";

export function suiteOf(tests, more = {}) {
  return suiteSchema.parse({
    ...{ tests, flaky: [], failing: [], collectSeconds: 0, peakBytes: 0, usesServices: false },
    ...{ touched: [], variables: [], outsideModules: [], writes: [], ...more },
  });
}

class PythonFile {
  /** By kind and name, each unit's text. */
  texts = new Map();
  imports = [];
  isDynamic = false;
  commentLines = 0;

  set(kind, name, text = "") {
    this.texts.set(`${kind} ${name}`, text);
    return this;
  }

  define(name, body = "", kind = "definition") {
    return this.set(kind, name).set("function", name, body);
  }

  import(name) {
    this.imports.push(name);
    return this.set("definition", name, "import");
  }

  remove(name) {
    for (const key of this.texts.keys()) if (key.endsWith(` ${name}`)) this.texts.delete(key);
    return this;
  }

  /** Each unit takes one line, so a function's body is on the line after its header. */
  get units() {
    return [...this.texts].map(([key, text], index) => {
      const [[kind, name], line] = [key.split(" "), this.commentLines + index + 1];
      return { kind, name, digest: `${key} ${text}`, lines: [line, line] };
    });
  }

  bodyLine(name) {
    return this.units.find((unit) => unit.kind === "function" && unit.name === name).lines[0];
  }
}

/** One version of the project. A function, or a test, is named as `path::name`. */
export class Version {
  files = new Map();
  tests = [];
  /** The functions that run at these moments. */
  moments = { atImport: [], atExit: [], shared: [] };
  /** Further fields of the suite. */
  suite = {};
  /** Files whose change does not show in `files`. */
  changed = new Map();

  file(path) {
    const file = this.files.get(path) ?? new PythonFile();
    file.isDynamic ||= /^(test_|conftest)/.test(path);
    this.files.set(path, file);
    return file;
  }

  /** Adds a test after the others of its file, or changes what is known of one. */
  test(id, facts = {}) {
    const [path, name] = id.split("::");
    const known = this.tests.find((each) => each.id === id);
    if (known) Object.assign(known, facts);
    else {
      this.file(path).define(name);
      const last = this.tests.findLastIndex((each) => each.id.startsWith(path));
      this.tests.splice(last < 0 ? this.tests.length : last + 1, 0, { id, runs: [], ...facts });
    }
    return this;
  }

  removeTest(id) {
    const [path, name] = id.split("::");
    this.file(path).remove(name);
    this.tests = this.tests.filter((each) => each.id !== id);
    return this;
  }

  baseline() {
    const uses = new Map();
    const locate = (name) => {
      const [path, inner] = name.split("::");
      if (!uses.has(path)) uses.set(path, unusedFile());
      return { use: uses.get(path), line: this.file(path).bodyLine(inner) };
    };
    for (const [position, { id, runs }] of this.tests.entries())
      for (const { use, line } of [id, ...runs].map(locate))
        use.lines[line] = [...(use.lines[line] ?? []), position];
    for (const [moment, names] of Object.entries(this.moments))
      for (const { use, line } of names.map(locate)) use[moment].push(line);
    const modules = [...this.files].map(([path, { isDynamic, units, imports }]) => [
      path,
      { isDynamic, structure: { units, imports } },
    ]);
    const tests = this.tests.map((test) => ({ ...test, file: test.id.split("::")[0], seconds: 0 }));
    const suite = suiteOf(tests, { traced: [...this.files.keys()], ...this.suite });
    return { suite, uses, modules: new Map(modules) };
  }

  source(path) {
    const bodies = this.file(path).units.filter(({ kind }) => kind === "function");
    const functions = bodies.map(({ name, lines: [line] }) => ({
      ...{ name, className: null, firstLine: line - 1, defLine: line - 1, bodyLine: line },
      ...{ endLine: line, docstringEndLine: null, decorators: [], statements: [] },
    }));
    return { path, text: "", outline: { encoding: "utf-8", functions } };
  }
}

/** The plan, by the names of the mutants. `judged` gives each one's function and verdict. */
export function planBetween([before, after], judged, overrides = {}) {
  const paths = new Map(after.changed);
  const text = (file) => JSON.stringify([file?.units, file?.commentLines]);
  for (const path of new Set([...before.files.keys(), ...after.files.keys()])) {
    const [old, current] = [before.files.get(path), after.files.get(path)];
    if (text(old) !== text(current))
      paths.set(path, old ? (current ? "edited" : "removed") : "added");
  }
  const mutants = Object.entries(judged).map(([id, { in: place, inScope = true, ...verdict }]) => {
    const [file, name] = place.split("::");
    const line = after.file(file).bodyLine(name);
    return {
      ...{ id, fingerprint: id, file, function: name, line, endLine: line, start: 0, end: 0 },
      ...{ inScope, verdict: verdict.status && { runner: "fast", ...verdict } },
    };
  });
  const plan = planRun({
    ...{ before: before.baseline(), after: after.baseline(), paths, mutants, runner: "fast" },
    selfContained: new Set(after.tests.flatMap(({ id, needsOthers }) => (needsOthers ? [] : id))),
    sourceOf: (path) => after.source(path),
    ...overrides,
  });
  return Object.fromEntries(
    Object.entries(plan).map(([key, all]) => [key, all?.map((each) => each.id ?? each)]),
  );
}
