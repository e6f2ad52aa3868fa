// Makes small projects, and edits to them, whose verdicts are easy to get wrong.

/** A seeded source of choices. */
export function chooser(seed) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, pick: (items) => items[below(items.length)], chance: (n) => below(n) === 0 };
}

/** A library outside the project. `C_STORE` keeps its value where no Python object shows it. */
export const LIBRARY = `import os
import sqlite3

SETTINGS = {"value": 1}
C_STORE = sqlite3.connect(":memory:")
C_STORE.execute("create table cell as select 1 as value")


def level():
    return int(dict(os.environ)["SHELF_LEVEL"])
`;

/** Places in which one test can leave a value for another. None of this is mutated. */
const CELLS = {
  project: ['STATE["value"]', 'STATE["value"] = value'],
  library: ['shelf.SETTINGS["value"]', 'shelf.SETTINGS["value"] = value'],
  variable: ['eval(os.environ.get("CELL", "1"))', 'os.environ["CELL"] = repr(value)'],
  file: ["eval(FILE.read_text()) if FILE.exists() else 1", "FILE.write_text(repr(value))"],
  c: [
    'shelf.C_STORE.execute("select value from cell").fetchone()[0]',
    'shelf.C_STORE.execute("update cell set value = ?", [value])',
  ],
  mock: ["MOCK.call_args.args[0] if MOCK.called else 1", "MOCK(value)"],
  weak: ['eval(next(iter(WEAK), "1"))', "WEAK.clear(); WEAK[repr(value)] = Path"],
  patch: [
    'getattr(colorsys, "cell", 1)',
    'mock.patch("colorsys.cell", value, create=True).start()',
  ],
};

const cellModule = ([read, write]) => `import colorsys
import inspect
import os
import subprocess
import weakref
from pathlib import Path
from unittest import mock

import shelf

STATE = {"value": 1}
FILE = Path("cell.txt")
MOCK = mock.Mock()
WEAK = weakref.WeakValueDictionary()
SEALS = []
WORDS = {}


def read():
    return ${read}


def write(value):
    ${write}


def data():
    return int(Path("data.json").read_text())


def by_program():
    return int(subprocess.check_output(["cat", "count.xml"]))


def outside():
    return int((Path(os.environ["SHELF_HOME"]) / "outside.txt").read_text())


def seal(function):
    SEALS.append(inspect.getsource(function))
    return function
`;

/** An import hook that makes each function of `core` refuse to return a float. */
const HOOK = `import ast, sys
from importlib.machinery import PathFinder, SourceFileLoader


class Loader(SourceFileLoader):
    def get_code(self, name):
        tree = ast.parse(self.get_data(self.path))
        for node in ast.walk(tree):
            if isinstance(node, ast.Return):
                check = ast.parse("lambda v: 1 / 0 if type(v) is float else v", mode="eval").body
                node.value = ast.Call(ast.increment_lineno(check, node.lineno - 1), [node.value], [])
        return compile(ast.fix_missing_locations(tree), self.path, "exec")


class Finder:
    def find_spec(self, name, path=None, target=None):
        if name == "core":
            spec = PathFinder.find_spec(name)
            spec.loader = Loader(name, spec.origin)
            return spec


sys.meta_path.insert(0, Finder())
`;

/** Each has a few mutants. `k` is a small number that an edit may change. */
const FUNCTIONS = {
  reads: (name) => `def ${name}(x):\n    return x * cell.read()\n`,
  writes: (name, k) => `def ${name}(x):\n    cell.write(x * ${k})\n`,
  writesAbove: (name, k) =>
    `def ${name}(x):\n    if x > ${k}:\n        cell.write(x)  # pragma: no mutate\n`,
  checks: (name, k) => `def ${name}(x):\n    return cell.read() > ${k}\n`,
  cached: (name) => `@cache\ndef ${name}(x):\n    return x + x\n`,
  firstUse: (name) =>
    `def ${name}(x, seen=[]):\n    if not seen:  # pragma: no mutate\n        seen.append(x * x)\n    return seen[-1]  # pragma: no mutate\n`,
  defaulted: (name, k) => `def ${name}(x, step=${k}):\n    return x // step\n`,
  closure: (name) =>
    `def ${name}(x):\n    def inner():\n        return x * cell.read()\n\n    return inner()\n`,
  generator: (name) =>
    `def ${name}(x):\n    return list(y - x for y in (x,))  # pragma: no cover\n`,
  word: (name) => `def ${name}(x):\n    return "editor"\n`,
  sealed: (name) => `@cell.seal\ndef ${name}(x):\n    return x + x\n`,
  warns: (name, k) =>
    `def ${name}(x):\n    if x > ${k}:\n        warnings.warn("big")  # pragma: no mutate\n    return x\n`,
  ...Object.fromEntries(
    Object.entries({
      alias: "other()",
      constant: "LIMIT",
      data: "cell.data()",
      attribute: "rules.SIZE",
      program: "cell.by_program()",
      outside: "cell.outside()",
      variable: "shelf.level()",
      flag: "1 + cell.FILE.with_name(FLAG).exists()",
    }).map(([kind, value]) => [
      kind,
      (name, k) => `def ${name}(x):\n    if x > ${k}:\n        return ${value}\n    return x\n`,
    ]),
  ),
};

const NUMBERS = ["other", "limit", "size", "data", "count", "outside", "level"];
const FILES = ["test_a.py", "test_b.py", "test_c.py"];
/** Long enough for the tests on either side to run in forks of their own. */
const PAUSE = "time.sleep(0.035)";

function makeStep({ pick }, functions) {
  const call = `core.${pick(functions).name}(${pick([1, 2, 2])})`;
  const [one, other] = functions.map(({ name }) => name);
  return pick([
    // A value that is made in the same way as it is stored and as it is checked, like a hash.
    { run: `cell.write(${call})` },
    { check: `cell.read() == ${call}` },
    // Two values that a later test only compares, so that like mutants hide each other.
    { run: `cell.WORDS.update(a=core.${one}(1), b=core.${other}(1))` },
    { check: "len(set(map(repr, cell.WORDS.values())))" },
    { check: "sum(map(len, cell.SEALS))" },
    ...Array(3).fill({ check: call }),
    ...Array(2).fill({ run: call }),
    ...Array(2).fill({ run: `cell.write(${pick([0, 1, 2])})` }),
    ...Array(2).fill({ check: "cell.read()" }),
    { check: "shared" },
    { check: "AT_IMPORT" },
    { check: `bool(${call})` },
  ]);
}

function makeTest(choose, { functions }, number) {
  const steps = Array.from({ length: 1 + Number(choose.chance(4)) }, () =>
    makeStep(choose, functions),
  );
  return { name: `test_${number}`, file: choose.pick(FILES), steps, pauses: choose.chance(2) };
}

export function makeModel(choose) {
  const { pick, chance, below } = choose;
  const first = pick(Object.keys(FUNCTIONS));
  const kinds = [first, pick(["reads", "writes", first, first, ...Object.keys(FUNCTIONS)])];
  const functions = kinds.map((kind, index) => ({ kind, name: `f${index}`, k: pick([1, 2]) }));
  const call = () => `core.${pick(functions).name}(${pick([1, 2])})`;
  const model = {
    cell: pick(Object.keys(CELLS)),
    functions,
    numbers: Object.fromEntries(NUMBERS.map((name) => [name, pick([1, 2])])),
    hasFlag: chance(2),
    hasHook: chance(8),
    libraryLine: "",
    fixture: { scope: pick(["module", "session"]), value: chance(2) ? call() : "1" },
    atImport: chance(3) ? call() : "1",
    /** A file that writes the cell as it is imported, and one that skips itself. */
    writer: chance(5) ? { file: pick(FILES), value: pick([0, 2]) } : undefined,
    skipper: chance(5) ? { file: pick(FILES.slice(1)), unless: call() } : undefined,
    hasFinalCheck: chance(4),
    limitsWarnings: kinds.includes("warns"),
    comment: "",
  };
  model.tests = Array.from({ length: 4 + below(4) }, (_, n) => makeTest(choose, model, n));
  model.tests.unshift({ name: "test_first", file: FILES[0], steps: [{ run: "cell.read()" }] });
  return model;
}

const next = (number) => (number % 3) + 1;
const NUMBER_OF = {
  ...{ alias: "other", constant: "limit", attribute: "size", data: "data", program: "count" },
  ...{ outside: "outside", variable: "level", flag: "flag" },
};
const EDITS = {
  function: (model, { pick }) => {
    const edited = pick(model.functions);
    edited.k = next(edited.k);
  },
  numbers: (model, { chance, pick }) => {
    // One change alone must be enough, so most of these edits make only the one that can matter.
    const likely = model.functions.flatMap(({ kind }) => NUMBER_OF[kind] ?? []);
    const name = pick(likely.length > 0 && !chance(5) ? likely : [...NUMBERS, "flag"]);
    if (name === "flag") model.hasFlag = !model.hasFlag;
    else model.numbers[name] = next(model.numbers[name]);
  },
  libraryLine: (model) => {
    model.libraryLine = "unused = shelf.SETTINGS.update(value=2)\n";
  },
  addTest: (model, choose) =>
    model.tests.splice(1 + choose.below(model.tests.length), 0, makeTest(choose, model, "new")),
  removeTest: (model, { below }) => model.tests.splice(1 + below(model.tests.length - 1), 1),
  rewriteTest: (model, choose) => {
    choose.pick(model.tests).steps = [makeStep(choose, model.functions)];
  },
  moveTest: (model, { pick }) => {
    pick(model.tests.slice(1)).file = pick(FILES);
  },
  removeFile: (model, { pick }) => {
    const file = pick(FILES.slice(1));
    model.tests = model.tests.filter((test) => test.file !== file);
  },
  fixture: (model, { pick }) => {
    model.fixture = { ...model.fixture, value: `core.${pick(model.functions).name}(1)` };
  },
  writer: (model, { pick }) => {
    model.writer = model.writer ? undefined : { file: pick(FILES), value: 2 };
  },
  comment: (model) => {
    model.comment = "# The functions under test.\n";
  },
};

/** Changes the model, and says how. */
export function edit(model, choose) {
  const kind = choose.pick(["numbers", "numbers", "rewriteTest", ...Object.keys(EDITS)]);
  EDITS[kind](model, choose);
  return kind;
}

/**
 * The project's files. `expected` holds the value of each check, by its key. Without it the checks
 * print their values, and always pass.
 */
export function render(model, expected) {
  const { functions, numbers, fixture, writer, skipper } = model;
  const holds = (key, value) =>
    expected
      ? `repr(${value}) == ${JSON.stringify(expected[key] ?? "")}`
      : `not print("\\n@${key}", repr(${value}))`;
  const testText = ({ name, steps, pauses }) =>
    [
      ...(pauses ? [`def ${name}_pause():\n    ${PAUSE}\n`] : []),
      `def ${name}(${steps.some(({ check }) => check === "shared") ? "shared" : ""}):\n${steps
        .map(({ run, check }, at) => `    ${run ?? `assert ${holds(`${name}.${at}`, check)}`}\n`)
        .join("")}`,
    ].join("\n\n");
  const fileText = (file) =>
    [
      "import time\n\nimport cell\nimport core\nimport pytest\nfrom table import AT_IMPORT\n",
      writer?.file === file ? `cell.write(${writer.value})\n` : "",
      skipper?.file === file
        ? `if not (${holds("skip", skipper.unless)}):\n    pytest.skip("off", allow_module_level=True)\n`
        : "",
      ...model.tests.filter((test) => test.file === file).map(testText),
    ].join("\n\n");
  const finalCheck = `\n\ndef pytest_sessionfinish(session):\n    if not (${holds("final", "cell.read()")}):\n        session.exitstatus = 1\n`;
  const warnings = model.limitsWarnings && expected ? `max_warnings = ${expected.warnings}\n` : "";
  return {
    "pyproject.toml": `[tool.mutsieve]\nsource_paths = ["core.py"]\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n${warnings}`,
    "cell.py": cellModule(CELLS[model.cell]),
    "data.json": String(numbers.data),
    "count.xml": String(numbers.count),
    "../outside.txt": String(numbers.outside),
    "closed.txt": model.hasFlag ? "" : undefined,
    "hook.py": model.hasHook ? HOOK : "",
    "rules.py": `import shelf\n\n${model.libraryLine}SIZE = ${numbers.size}\n\n\ndef big():\n    return ${numbers.other}\n`,
    "core.py": [
      `import warnings\nfrom functools import cache\n\nimport cell\nimport rules\nimport shelf\nfrom rules import big as other\n\n${model.comment}FLAG = "closed.txt"\nLIMIT = ${numbers.limit}\n`,
      ...functions.map(({ kind, name, k }) => FUNCTIONS[kind](name, k)),
    ].join("\n\n"),
    "table.py": `import core\n\nAT_IMPORT = ${model.atImport}\n`,
    "conftest.py": `import hook\nimport cell\nimport core\nimport pytest\n\n\n@pytest.fixture(scope="${fixture.scope}")\ndef shared():\n    return ${fixture.value}\n${model.hasFinalCheck ? finalCheck : ""}`,
    ...Object.fromEntries(
      FILES.map((file) => [
        file,
        model.tests.some((test) => test.file === file) ? fileText(file) : undefined,
      ]),
    ),
  };
}
