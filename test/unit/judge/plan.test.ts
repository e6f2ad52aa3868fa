import { describe, expect, test } from "vitest";
import { type Judged, planBetween, Version } from "../../support/planned-project.js";

const [ADD, ADULT, UNUSED] = ["shop.py::add", "shop.py::is_adult", "shop.py::unused"];
const [TOTAL, PAD] = ["cart.py::total", "text.py::pad"];
const [TEST_ADD, TEST_ADULT] = ["test_shop.py::test_add", "test_shop.py::test_adult"];
const [TEST_TOTAL, TEST_PAD] = ["test_cart.py::test_total", "test_text.py::test_pad"];
const [TEST_NEW, FIXTURE] = ["test_shop.py::test_new", "conftest.py::basket"];

/** `cart` imports `shop`. `text` has nothing to do with either. */
function project() {
  const version = new Version();
  const shop = version.file("shop.py").assign("AGE", "18").mention("AGE");
  shop.define("add").define("is_adult").define("unused");
  version.file("cart.py").import("shop").assign("TAX", "2").define("total").mention("shop", "TAX");
  version.file("text.py").assign("WIDTH", "8").define("pad").mention("WIDTH");
  version.file("conftest.py").assign("SIZE", "1").define("basket").mention("SIZE");
  for (const name of ["shop", "cart", "text"])
    version.file(`test_${name}.py`).import(name).mention(name);
  return version
    .test(TEST_ADD, { runs: [ADD] })
    .test(TEST_ADULT, { runs: [ADULT] })
    .test(TEST_TOTAL, { runs: [FIXTURE, TOTAL, ADD] })
    .test(TEST_PAD, { runs: [PAD] });
}

const kill = (name: string, by: string, more: Partial<Judged> = {}): Judged => ({
  ...{ in: name, status: "killed", ending: "assertion", killedBy: by, firstTest: by },
  ...more,
});
const survivor = (name: string, more: Partial<Judged> = {}): Judged => ({
  in: name,
  status: "survived",
  ...more,
});

const MUTANTS: Record<string, Judged> = {
  add: kill(ADD, TEST_ADD),
  adult: survivor(ADULT),
  unused: { in: UNUSED, status: "noCoverage", method: "no test", traceId: undefined },
  total: kill(TOTAL, TEST_TOTAL, { calls: [ADD] }),
  pad: kill(PAD, TEST_PAD),
};
const ALL = Object.keys(MUTANTS);

type Step = (version: Version) => unknown;
interface Case {
  /** What holds in both versions. */
  given?: Step;
  edit?: Step;
  mutants?: Record<string, Judged>;
}

function plan({ given, edit, mutants = MUTANTS }: Case, overrides = {}) {
  const versions = [project(), project()];
  for (const version of versions) given?.(version);
  edit?.(versions[1]);
  return planBetween(versions, mutants, overrides);
}

/** One test: after this edit, exactly these mutants are judged again. */
function judges(name: string, expected: string[], change: Step | Case) {
  test(`${name}: ${expected.join(", ") || "none"}`, () => {
    expect(plan(typeof change === "function" ? { edit: change } : change).open).toEqual(expected);
  });
}

const comment: Step = (v) => v.file("shop.py").commentLines++;
const docstring: Step = (v) => Object.assign(v.file("shop.py"), { docstrings: "new" });
const rewrite =
  (name: string): Step =>
  (v) => {
    const [path, inner] = name.split("::");
    v.file(path).define(inner, "edited");
  };
const data =
  (kind: "added" | "edited" | "removed", path = "data/rates.csv"): Step =>
  (v) =>
    v.changed.set(path, kind);

describe("comments and docstrings", () => {
  judges("nothing", [], {});
  judges("a comment", [], comment);
  judges("a comment in a file that a test reads as text", ["adult", "unused", "lint"], {
    given: (v) => v.test(TEST_PAD, { reads: ["shop.py"] }),
    edit: comment,
    mutants: { ...MUTANTS, lint: kill(ADULT, TEST_PAD) },
  });
  judges("a docstring", [], docstring);
  judges("a docstring, where code reads docstrings", ["pad"], {
    given: (v) => Object.assign(v.file("text.py"), { readsDocstrings: true }),
    edit: docstring,
  });
  judges("a docstring with a doctest", ["adult"], {
    given: (v) => v.test("shop.py::shop.is_adult", { runs: [ADULT] }),
    edit: docstring,
  });
  judges("a docstring with a doctest, in a test file", ["adult"], {
    given: (v) => v.test("test_shop.py::test_shop.helper", { runs: [ADULT] }),
    edit: (v) => Object.assign(v.file("test_shop.py"), { docstrings: "new" }),
  });
});

describe("something added", () => {
  judges("an import", [], (v) => v.file("shop.py").import("os"));
  judges("pytest's import, in a conftest", [], (v) => v.file("conftest.py").import("pytest"));
  judges("an import that hides a builtin in use", ["pad"], {
    given: (v) => v.file("text.py").mention("round"),
    edit: (v) => v.file("text.py").import("round"),
  });
  judges("an import that sets an environment variable", ALL, (v) => {
    v.file("text.py").import("dotenv");
    v.settings = { variables: "other" };
  });
  judges("a function", [], (v) => v.file("shop.py").define("refund"));
  judges("a function that enters another module's registry", ["total"], {
    given: (v) => v.file("cart.py").assign("RULES", "[]"),
    edit: (v) => {
      v.file("text.py").define("rule", "", "@register");
      v.file("cart.py").values.RULES = "[rule]";
    },
  });
  judges("a constant", [], (v) => v.file("shop.py").assign("LIMIT", "3"));
  judges("a constant that another file asks for with a default", ["add", "adult", "total"], {
    given: (v) => v.file("cart.py").mention("LIMIT"),
    edit: (v) => v.file("shop.py").assign("LIMIT", "3"),
  });
  judges("a constant whose name another file has for its own", [], (v) =>
    v.file("shop.py").assign("TAX", "3"),
  );
  judges("a fixture", [], (v) => v.file("conftest.py").define("user"));
  judges("a fixture that one test gets unasked", ["adult"], (v) => {
    v.file("conftest.py").define("user");
    v.test(TEST_ADULT, { runs: ["conftest.py::user", ADULT] });
  });
  judges("a hook", ALL, (v) => v.file("conftest.py").define("pytest_runtest_call"));
  judges("a mark for a whole file", ["add", "adult"], (v) =>
    v.file("test_shop.py").assign("pytestmark", "xfail"),
  );
  judges("a call at import", ALL, (v) => v.file("text.py").effect("setlocale"));
  judges("a test of a survivor", ["adult"], (v) => v.test(TEST_NEW, { runs: [ADULT] }));
  judges("a test of code that had none", ["unused"], (v) => v.test(TEST_NEW, { runs: [UNUSED] }));
  judges("a test after the killer", [], (v) => v.test(TEST_NEW, { runs: [ADD] }));
  judges("a test that runs the mutant before its killer", ["add"], (v) =>
    v.test(TEST_NEW, { runs: [ADD] }).moveToFront(TEST_NEW),
  );
  judges("a test of other code before the killer", ["adult"], (v) =>
    v.test(TEST_NEW, { runs: [ADULT] }).moveToFront(TEST_NEW),
  );
  judges("a test file", ["adult"], (v) => {
    v.file("test_more.py").import("pytest").import("shop").assign("CASES", "[18]");
    v.test("test_more.py::test_age", { runs: [ADULT] });
  });
  judges("a module that nothing imports", [], data("added", "extra.py"));
  judges("a module and its import", [], (v) => {
    v.file("extra.py").assign("RATE", "1").define("convert");
    v.file("shop.py").import("extra");
  });
  judges("any test, for a survivor of the whole suite", ["whole"], {
    edit: (v) => v.test(TEST_NEW),
    mutants: { whole: survivor(ADULT, { method: "whole suite" }), some: survivor(ADULT) },
  });
});

describe("functions", () => {
  judges("one that another calls", ["add", "total"], rewrite(ADD));
  judges("one with a survivor", ["adult"], rewrite(ADULT));
  judges("one that nothing runs", [], rewrite(UNUSED));
  judges("one that only the mutant calls", ["detour"], {
    edit: rewrite(UNUSED),
    mutants: { ...MUTANTS, detour: kill(PAD, TEST_PAD, { calls: [UNUSED] }) },
  });
  judges("one in a module that only the mutant imports", ["detour"], {
    edit: data("edited", "fallback.py"),
    mutants: { ...MUTANTS, detour: survivor(PAD, { calls: ["fallback.py::"] }) },
  });
  judges("one that runs at import", ALL, {
    given: (v) => v.moments.atImport.push(PAD),
    edit: rewrite(PAD),
  });
  judges("one that runs at exit", ALL, {
    given: (v) => v.moments.atExit.push(PAD),
    edit: rewrite(PAD),
  });
  judges("a default value", ["pad"], (v) => v.file("text.py").define("pad", "edited", "width=9"));
});

describe("globals", () => {
  judges("a constant, for its file and importers", ["add", "adult", "total"], (v) =>
    v.file("shop.py").assign("AGE", "21"),
  );
  judges("a constant of the importer", ["total"], (v) => v.file("cart.py").assign("TAX", "3"));
  judges("a constant of an unrelated file", ["pad"], (v) => v.file("text.py").assign("WIDTH", "9"));
  judges("a constant of a test file", ["add", "adult"], {
    given: (v) => v.file("test_shop.py").assign("EXPECTED", "5"),
    edit: (v) => v.file("test_shop.py").assign("EXPECTED", "ANY"),
  });
  judges("a constant of a conftest", ["total"], (v) => v.file("conftest.py").assign("SIZE", "2"));
  judges("a constant that a hook reads at collection", ALL, {
    given: (v) => {
      v.file("conftest.py").define("pytest_configure");
      v.moments.atImport.push("conftest.py::pytest_configure");
    },
    edit: (v) => v.file("conftest.py").assign("SIZE", "2"),
  });
  judges("a constant that is handed to a library at import", ALL, {
    given: (v) => v.file("cart.py").effect("configure", "AGE"),
    edit: (v) => v.file("shop.py").assign("AGE", "21"),
  });
  const settings: Step = (v) =>
    Object.assign(v.file("settings.py").assign("USE_TZ", "1"), { isDynamic: true });
  judges("a setting that a library loads", ALL, {
    given: settings,
    edit: (v) => v.file("settings.py").assign("USE_TZ", "0"),
  });
  judges("a new setting that a library loads", ALL, {
    given: settings,
    edit: (v) => v.file("settings.py").assign("DEBUG", "1"),
  });
  judges("a removed import that other files have too", [], {
    given: (v) => ["shop.py", "cart.py"].map((path) => v.file(path).import("os").mention("os")),
    edit: (v) => v.file("shop.py").remove("os"),
  });
  judges("a removed constant that another file still names", ["add", "adult", "total"], {
    given: (v) => v.file("cart.py").mention("AGE"),
    edit: (v) => v.file("shop.py").remove("AGE"),
  });
  judges("statements in another order", ["pad"], (v) => v.file("text.py").statements.reverse());
});

describe("data files", () => {
  judges("one that a test reads, and may cache for later ones", ["total", "pad"], {
    given: (v) => v.test(TEST_TOTAL, { reads: ["data/rates.csv"] }),
    edit: data("edited"),
  });
  judges("one that only the mutant looks for", ["detour"], {
    edit: data("added"),
    mutants: { ...MUTANTS, detour: kill(PAD, TEST_PAD, { reads: ["data/rates.csv"] }) },
  });
  judges("one that is read at import", ALL, {
    given: (v) => v.readAtImport.push("data/rates.csv"),
    edit: data("edited"),
  });
  judges("one that nobody is seen to read, since C code may", ALL, data("edited"));
  judges("a new one that nobody reads", [], data("added"));
  judges("a Makefile", [], data("edited", "Makefile"));
  judges("a Makefile, where a test runs another program", ["adult", "unused", "pad"], {
    given: (v) => v.test(TEST_PAD, { opaque: true }),
    edit: data("edited", "Makefile"),
  });
  judges("a new one in a folder that a test lists", ["pad"], {
    given: (v) => v.test(TEST_PAD, { reads: ["data"] }),
    edit: data("added"),
  });
  judges("a new one at the top, which the mutant lists", ["detour"], {
    edit: data("added", "rates.csv"),
    mutants: { ...MUTANTS, detour: survivor(PAD, { reads: [""] }) },
  });
});

describe("tests", () => {
  judges("a weakened killer", ["add"], rewrite(TEST_ADD));
  judges("a removed killer", ["add"], (v) => v.removeTest(TEST_ADD));
  judges("a survivor's test, edited", ["adult"], rewrite(TEST_ADULT));
  judges("a survivor's last test, removed", ["adult"], (v) => v.removeTest(TEST_ADULT));
  judges("one of a survivor's tests, removed", [], {
    given: (v) => v.test(TEST_NEW, { runs: [ADULT] }),
    edit: (v) => v.removeTest(TEST_ADULT),
  });
  judges("a removed test file", ["pad"], {
    given: (v) => v.file("text.py").remove("WIDTH"),
    edit: (v) => v.removeFile("test_text.py"),
  });
  judges("a removed test file with an effect at import", ALL, {
    given: (v) => v.file("test_text.py").effect("simplefilter"),
    edit: (v) => v.removeFile("test_text.py"),
  });
  judges("a test between the start of a run and its killer", ["long"], {
    edit: rewrite(TEST_ADULT),
    mutants: { long: kill(ADD, TEST_TOTAL, { firstTest: TEST_ADD }), short: kill(ADD, TEST_TOTAL) },
  });
  judges("an earlier test that now leaves other state", ["adult", "total", "pad"], (v) =>
    rewrite(TEST_ADULT)(v.test(TEST_ADULT, { stateChange: "other" })),
  );
  judges("an earlier test that leaves the same state", ["adult"], {
    given: (v) => v.test(TEST_ADULT, { stateChange: "same" }),
    edit: rewrite(TEST_ADULT),
  });
  judges("a removed test that left state", ["adult", "total", "pad"], {
    given: (v) => v.test(TEST_ADULT, { stateChange: "some" }),
    edit: (v) => v.removeTest(TEST_ADULT),
  });
  judges("a test that takes another path through unchanged code", ["pad"], (v) =>
    comment(v.test(TEST_PAD, { runs: [PAD, TOTAL] })),
  );
  judges("reordered tests", ["total", "pad"], (v) => {
    v.tests.push(...v.tests.splice(2, 1));
    comment(v);
  });
  judges("a fixture", ["total"], rewrite(FIXTURE));
  judges("a fixture's parameters", ["total"], (v) =>
    v.file("conftest.py").define("basket", "edited", "user"),
  );
  judges("a shared fixture", ["total", "pad"], {
    given: (v) => v.moments.shared.push(FIXTURE),
    edit: rewrite(FIXTURE),
  });
  judges("a new test that can see what a survivor put in a shared fixture", ["adult"], {
    given: (v) => v.moments.shared.push(ADULT),
    edit: (v) => v.test(TEST_NEW),
  });
});

describe("unusual kills", () => {
  const atCollection = {
    given: (v: Version) => v.moments.atImport.push(PAD),
    mutants: { early: kill(PAD, "test_text.py", { ending: "collection", firstTest: undefined }) },
  };
  judges("at collection, after an edit to another file's test", [], {
    ...atCollection,
    edit: rewrite(TEST_ADD),
  });
  judges("at collection, after an edit to its test's parameters", ["early"], {
    ...atCollection,
    edit: rewrite(TEST_PAD),
  });
  judges("at collection, after its file is removed", ["early"], {
    ...atCollection,
    edit: (v) => v.removeFile("test_text.py"),
  });
  const byNoTest = { late: kill(PAD, undefined, { ending: "session" }) };
  judges("by no test, after a comment", [], { mutants: byNoTest, edit: comment });
  judges("by no test, after an edit to any test", ["late"], {
    mutants: byNoTest,
    edit: rewrite(TEST_ADD),
  });
  const untraced = { untraced: kill(PAD, TEST_PAD, { traceId: undefined }) };
  judges("with no trace, after nothing", [], { mutants: untraced });
  judges("with no trace, after any change", ["untraced"], { mutants: untraced, edit: comment });
  const long = { long: kill(PAD, TEST_PAD, { calls: ["shop.py::*"] }) };
  judges("that may have called anything, after a comment", [], { mutants: long, edit: comment });
  judges("that may have called anything, after an edit", ["long"], {
    mutants: long,
    edit: rewrite(UNUSED),
  });

  const newId = (v: Version) => v.test(`${TEST_NEW}[17]`, { id: `${TEST_NEW}[42]` });
  const random = {
    given: (v: Version) => v.test(`${TEST_NEW}[17]`, { runs: [PAD] }),
    mutants: { random: kill(PAD, `${TEST_NEW}[17]`) },
  };
  judges("by a random id, after nothing", [], { ...random, edit: newId });
  judges("by a random id, after its test is edited", ["random"], {
    ...random,
    edit: (v) => rewrite(TEST_NEW)(newId(v)),
  });
  judges("by a random id that turns out flaky", ["random"], {
    ...random,
    edit: (v) => newId(v).flaky.push(`${TEST_NEW}[42]`),
  });
});

describe("flaky tests", () => {
  judges("a killer that turns out flaky", ["add"], (v) => v.flaky.push(TEST_ADD));
  judges("a test that stays flaky", [], { given: (v) => v.flaky.push(TEST_ADULT) });
  judges("a survivor's test that is reliable again", ["adult"], {
    given: (v) => v.flaky.push(TEST_ADULT),
    edit: (v) => v.flaky.pop(),
  });
});

describe("runners and scope", () => {
  const mutants = {
    fast: survivor(ADULT),
    fresh: survivor(ADULT, { runner: "fresh" }),
    mutmut: survivor(ADULT, { runner: "mutmut" }),
  };
  test.each([
    ["fast", ["mutmut"]],
    ["fresh", ["fast", "mutmut"]],
    ["mutmut", ["fast"]],
  ])("%s trusts its own verdicts and those of fresh", (runner, open) => {
    expect(plan({ mutants }, { runner })).toEqual({ open, outdated: [] });
  });

  judges("new and stale mutants", ["pending", "stale"], {
    mutants: { pending: { in: ADD }, stale: survivor(ADULT, { stale: true }) },
  });

  test("an outdated verdict outside the scope is not judged", () => {
    const outside = { outside: survivor(ADULT, { inScope: false }) };
    expect(plan({ mutants: outside, edit: rewrite(ADULT) })).toEqual({
      open: [],
      outdated: ["outside"],
    });
  });

  test("with no earlier baseline, every verdict is outdated", () => {
    expect(plan({}, { before: undefined }).outdated).toEqual(ALL);
  });
});
