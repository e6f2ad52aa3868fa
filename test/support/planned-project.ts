// A project in memory for tests of the plan: its files, what its tests run, and some verdicts.
import type { Baseline } from "../../src/judge/baseline.js";
import { type PlanInput, planRun } from "../../src/judge/plan.js";
import type { JudgedMutant, Verdict } from "../../src/model/mutant.js";
import type { SourceFile } from "../../src/model/outline.js";
import { PROCESS_SETTINGS, type Statement } from "../../src/model/structure.js";
import { type FileUse, type Test, unusedFile } from "../../src/model/suite.js";

/** A function, as `path::name`. A test is one too. */
type Name = string;

export class PythonFile {
  /** The body of each function. */
  functions: Record<string, string> = {};
  statements: Statement[] = [];
  mentions: string[] = [];
  imports: string[] = [];
  values: Record<string, string> = {};
  docstrings = "";
  readsDocstrings = false;
  isDynamic = false;
  commentLines = 0;

  /** Adds a statement, or replaces the one that binds the name. */
  private bind(name: string, kind: Statement["kind"], text: string) {
    const index = this.statements.findIndex(({ binds }) => binds.includes(name));
    const statement = { digest: `${name} ${text}`, binds: [name], kind, mentions: [] };
    this.statements[index < 0 ? this.statements.length : index] = statement;
    return this;
  }

  define(name: string, body = "", header = "") {
    this.functions[name] = body;
    return name.startsWith("test") ? this : this.bind(name, "definition", header);
  }

  assign(name: string, value: string) {
    this.values[name] = value;
    return this.bind(name, "value", value);
  }

  import(name: string) {
    this.imports.push(name);
    return this.bind(name, "definition", "import");
  }

  mention(...names: string[]) {
    this.mentions.push(...names);
    return this;
  }

  /** A statement such as a call, with the names that it mentions. */
  effect(...mentions: string[]) {
    this.statements.push({ digest: `${mentions}`, binds: [], kind: "effect", mentions });
    return this.mention(...mentions);
  }

  remove(name: string) {
    this.statements = this.statements.filter(({ binds }) => !binds.includes(name));
    this.imports = this.imports.filter((each) => each !== name);
    this.mentions = this.mentions.filter((each) => each !== name);
    delete this.functions[name];
    delete this.values[name];
    return this;
  }

  /** Each function takes two lines: its header, then its body. */
  bodyLine(name: string) {
    return this.commentLines + 2 * Object.keys(this.functions).indexOf(name) + 2;
  }

  get spans() {
    return Object.entries(this.functions).map(([name, body]) => {
      const endLine = this.bodyLine(name);
      return { name, digest: `def ${body}`, text: `def ${body}`, firstLine: endLine - 1, endLine };
    });
  }
}

interface PlannedTest extends Pick<Test, "id" | "opaque" | "stateChange"> {
  runs: Name[];
  reads?: string[];
}

/** One version of the project. */
export class Version {
  readonly files = new Map<string, PythonFile>();
  tests: PlannedTest[] = [];
  /** The functions that run at these moments. */
  readonly moments: Record<"atImport" | "atExit" | "shared", Name[]> = {
    atImport: [],
    atExit: [],
    shared: [],
  };
  readAtImport: string[] = [];
  flaky: string[] = [];
  settings: Record<string, string> = {};
  /** Files whose change does not show in `files`. */
  readonly changed = new Map<string, "added" | "edited" | "removed">();

  file(path: string): PythonFile {
    const file = this.files.get(path) ?? new PythonFile();
    file.isDynamic ||= /^(test_|conftest)/.test(path);
    this.files.set(path, file);
    return file;
  }

  /** Adds a test at the end, or changes what is known of one. */
  test(id: string, facts: Partial<PlannedTest> = {}): this {
    const known = this.tests.find((each) => each.id === id);
    if (known) Object.assign(known, facts);
    else {
      const [path, name] = id.split(/::|\[/);
      if (!name.includes(".")) this.file(path).define(name);
      this.tests.push({ id, runs: [], ...facts });
    }
    return this;
  }

  moveToFront(id: string): void {
    this.tests.sort((a, b) => Number(b.id === id) - Number(a.id === id));
  }

  removeTest(id: string): this {
    const [path, name] = id.split("::");
    this.file(path).remove(name);
    this.tests = this.tests.filter((each) => each.id !== id);
    return this;
  }

  removeFile(path: string): void {
    this.files.delete(path);
    this.tests = this.tests.filter(({ id }) => !id.startsWith(path));
  }

  private uses(): Map<string, FileUse> {
    const uses = new Map<string, FileUse>();
    const useOf = (path: string) => uses.get(path) ?? uses.set(path, unusedFile()).get(path);
    const locate = (name: Name) => {
      const [path, inner] = name.split(/::|\[/);
      return { use: useOf(path), line: this.file(path).bodyLine(inner) };
    };
    for (const [position, { id, runs, reads = [] }] of this.tests.entries()) {
      for (const { use, line } of [id, ...runs].map(locate))
        if (line > 0) use.lines[line] = [...(use.lines[line] ?? []), position];
      for (const path of reads) useOf(path).readers.push(position);
    }
    for (const [moment, names] of Object.entries(this.moments))
      for (const { use, line } of names.map(locate)) use[moment].push(line);
    for (const path of this.readAtImport) useOf(path).isReadOutsideTests = true;
    return uses;
  }

  baseline(): Baseline {
    const modules = new Map().set(PROCESS_SETTINGS, { isDynamic: false, values: this.settings });
    for (const [path, file] of this.files) {
      const { isDynamic, values, spans } = file;
      modules.set(path, { isDynamic, values, structure: { ...file, functions: spans } });
    }
    const tests = this.tests.map((test) => ({ ...test, file: test.id.split("::")[0], seconds: 0 }));
    return { suite: suiteOf(tests, this.flaky), uses: this.uses(), modules };
  }

  source(path: string): SourceFile {
    const functions = this.file(path).spans.map(({ name, firstLine, endLine }) => ({
      ...{ name, className: null, firstLine, defLine: firstLine, bodyLine: endLine, endLine },
      ...{ docstringEndLine: null, decorators: [], statements: [] },
    }));
    const outline = { encoding: "utf-8", functions, decoratedClasses: [], outOfReach: [] };
    return { path, digest: "", text: "", outline };
  }
}

export function suiteOf(tests: Test[], flaky: string[] = []): Baseline["suite"] {
  return {
    ...{ tests, flaky, failing: [], collectSeconds: 0, peakBytes: 0, usesServices: false },
    ...{ touched: [], variables: [], outsideModules: [], opened: [], writes: [] },
  };
}

/** A mutant's verdict, and what its run used besides its own function. */
export interface Judged extends Partial<Verdict> {
  in: Name;
  calls?: Name[];
  reads?: string[];
  inScope?: boolean;
}

export function changedPaths(before: Version, after: Version) {
  const paths = new Map(after.changed);
  // A file's values can change with no edit to the file.
  const text = (file?: PythonFile) => JSON.stringify({ ...file, values: undefined });
  for (const path of new Set([...before.files.keys(), ...after.files.keys()])) {
    const [old, current] = [before.files.get(path), after.files.get(path)];
    if (text(old) !== text(current))
      paths.set(path, old ? (current ? "edited" : "removed") : "added");
  }
  return paths;
}

/** The plan, by the names of the mutants. */
export function planBetween(
  [before, after]: Version[],
  judged: Record<string, Judged>,
  overrides: Partial<PlanInput> = {},
) {
  const mutants = Object.entries(judged).map(
    ([id, { status, inScope = true, ...rest }]): JudgedMutant => {
      const [file, name] = rest.in.split("::");
      const line = after.file(file).bodyLine(name);
      return {
        ...{ id, fingerprint: id, file, function: name, line, endLine: line },
        ...{ start: 0, end: 0, replacement: "", inScope, status: status ?? "pending" },
        verdict: status && {
          status,
          runner: "fast",
          method: "selected tests",
          traceId: id,
          ...rest,
        },
      };
    },
  );
  const traceOf = (id: string) => {
    if (!judged[id]) return undefined;
    const called: Record<string, string[]> = {};
    for (const [path, name] of [judged[id].in, ...(judged[id].calls ?? [])].map((each) =>
      each.split("::"),
    ))
      called[path] = [...(called[path] ?? []), name];
    return { called, read: judged[id].reads ?? [], variables: [] };
  };
  const { open, outdated } = planRun({
    ...{ before: before.baseline(), after: after.baseline(), paths: changedPaths(before, after) },
    ...{ mutants, traceOf, sourceOf: (path) => after.source(path), runner: "fast", ...overrides },
  });
  return { open: open.map(({ id }) => id), outdated: outdated.map(({ id }) => id) };
}
