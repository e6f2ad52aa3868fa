import { describe, expect, test } from "vitest";
import { planBetween, Version } from "../../../support/planned-project.js";

const [ADD, ADULT, UNUSED] = ["shop.py::add", "shop.py::is_adult", "shop.py::unused"];
const [TOTAL, PAD, TRIM] = ["cart.py::total", "text.py::pad", "text.py::trim"];
const [TEST_ADD, TEST_ADULT] = ["test_shop.py::test_add", "test_shop.py::test_adult"];
const [TEST_TOTAL, TEST_PAD] = ["test_cart.py::test_total", "test_text.py::test_pad"];
const [TEST_NEW, FIXTURE] = ["test_shop.py::test_new", "conftest.py::basket"];

/** `cart` imports `shop`. `text` has nothing to do with either. */
function project() {
  const version = new Version();
  version
    .file("shop.py")
    .set("value", "AGE", "18")
    .define("add")
    .define("is_adult")
    .define("unused");
  version.file("cart.py").import("shop").define("total");
  version.file("text.py").set("value", "WIDTH", "8").define("pad").define("trim");
  version.file("conftest.py").set("value", "SIZE", "1").define("basket", "", "decorated");
  for (const name of ["shop", "cart", "text"]) version.file(`test_${name}.py`).import(name);
  return version
    .test(TEST_ADD, { runs: [ADD] })
    .test(TEST_ADULT, { runs: [ADULT] })
    .test(TEST_TOTAL, { runs: [FIXTURE, TOTAL, ADD] })
    .test(TEST_PAD, { runs: [PAD, TRIM] });
}

const kill = (name, killedBy, more = {}) => ({ in: name, status: "killed", killedBy, ...more });
const MUTANTS = {
  add: kill(ADD, TEST_ADD),
  adult: { in: ADULT, status: "survived" },
  unused: { in: UNUSED, status: "noCoverage" },
  total: kill(TOTAL, TEST_TOTAL),
  pad: kill(PAD, TEST_PAD),
  trim: { in: TRIM, status: "survived" },
};
const ALL = Object.keys(MUTANTS);
const [SHOP, TEXT] = [
  ["add", "adult", "total"],
  ["pad", "trim"],
];

/** `given` holds in both versions. */
function plan({ given, edit, mutants = MUTANTS }, overrides = {}) {
  const versions = [project(), project()];
  for (const version of versions) given?.(version);
  edit?.(versions[1]);
  return planBetween(versions, mutants, overrides);
}

/** One test: after this edit, exactly these mutants are judged again. */
function judges(name, expected, change) {
  test(`${name}: ${expected.join(", ") || "none"}`, () => {
    expect(plan(typeof change === "function" ? { edit: change } : change).open).toEqual(expected);
  });
}

const rewrite = (name) => (v) => {
  const [path, inner] = name.split("::");
  v.file(path).set("function", inner, "edited");
};
const data =
  (kind, path = "data/rates.csv") =>
  (v) =>
    v.changed.set(path, kind);
const having = (suite) => (v) => Object.assign(v.suite, suite);
const facts = (id, more) => (v) => v.test(id, more);
const at = (moment, name) => (v) => v.moments[moment].push(name);

describe("an edit to a source", () => {
  judges("none", [], {});
  judges("a comment", [], (v) => v.file("shop.py").commentLines++);
  judges("a comment in a file that is read as text", ALL, {
    given: having({ touched: ["shop.py"] }),
    edit: (v) => v.file("shop.py").commentLines++,
  });
  judges("a function", SHOP, rewrite(ADULT));
  judges("a function of a file that nothing else imports", TEXT, rewrite(PAD));
  judges("a function that a test reaches with no import", ["adult", ...TEXT], {
    given: facts(TEST_ADULT, { runs: [ADULT, PAD] }),
    edit: rewrite(PAD),
  });
  judges("a function that only a mutant can call", ALL, rewrite(UNUSED));
  judges("a function that runs at import", ALL, { given: at("atImport", PAD), edit: rewrite(PAD) });
  judges("a function that runs at exit", ALL, { given: at("atExit", PAD), edit: rewrite(PAD) });
  judges("a constant", SHOP, (v) => v.file("shop.py").set("value", "AGE", "21"));
  judges("a constant that an importer hands to a library", ALL, {
    given: (v) => v.file("cart.py").set("effect", "Field"),
    edit: (v) => v.file("shop.py").set("value", "AGE", "21"),
  });
  judges("a constant of a file that a library loads", ALL, {
    given: (v) => Object.assign(v.file("text.py"), { isDynamic: true }),
    edit: (v) => v.file("text.py").set("value", "WIDTH", "9"),
  });
  judges("a new function", TEXT, (v) => v.file("text.py").define("wrap"));
  judges("a new function with a decorator", ALL, (v) =>
    v.file("text.py").define("wrap", "", "decorated"),
  );
  judges("a new call at import", ALL, (v) => v.file("text.py").set("effect", "limit"));
  judges("a new import", TEXT, (v) => v.file("text.py").import("re"));
  judges("a new import that loads a library", ALL, having({ libraries: "other" }));
  judges("statements in another order", ALL, (v) =>
    v.file("text.py").remove("WIDTH").set("value", "WIDTH", "8"),
  );
});

describe("an edit to the tests", () => {
  judges("a new test", ["adult", "total"], facts(TEST_NEW));
  judges(
    "a new test that runs what none did",
    ["adult", "unused", "total"],
    facts(TEST_NEW, { runs: [UNUSED] }),
  );
  judges(
    "a new test that needs earlier ones",
    ["adult", "total", "trim"],
    facts(TEST_NEW, { needsOthers: true }),
  );
  judges("a new last test", ["trim"], facts("test_text.py::test_new"));
  judges("a killer", TEXT, rewrite(TEST_PAD));
  judges("a killer that is gone", ["add", "adult", "total"], (v) => v.removeTest(TEST_ADD));
  judges("a test before one that needs earlier ones", ["adult", "total", ...TEXT], {
    given: facts(TEST_PAD, { needsOthers: true }),
    edit: rewrite(TEST_ADULT),
  });
  judges("a test before a killer that does not run the mutant", ["far"], {
    edit: rewrite(TEST_ADULT),
    mutants: { far: kill(ADD, TEST_PAD), near: kill(ADD, TEST_ADD) },
  });
  judges("a constant of a test file", SHOP, (v) =>
    v.file("test_shop.py").set("value", "pytestmark"),
  );
  judges("a new attribute of a test class", SHOP, (v) =>
    v.file("test_shop.py").set("decorated", "Shop."),
  );
  judges("the marks of a test that another file inherits", ["adult", "total", ...TEXT], {
    given: (v) => v.file("test_text.py").import("test_shop"),
    edit: (v) => v.file("test_shop.py").set("definition", "test_adult", "marked"),
  });
  judges("a call as a test file is imported", ALL, (v) =>
    v.file("test_text.py").set("effect", "seed"),
  );
  judges(
    "another order",
    ALL.filter((id) => id !== "unused"),
    (v) => v.tests.reverse(),
  );
  judges("a test that runs other lines", ["adult"], facts(TEST_ADULT, { runs: [ADULT, ADD] }));
  judges("a killer that is now flaky", TEXT, having({ flaky: [TEST_PAD] }));
  judges("a new fixture", [], (v) => v.file("conftest.py").define("user", "", "decorated"));
  judges("a new hook", ALL, (v) => v.file("conftest.py").define("pytest_runtest_call"));
  judges("a fixture's parameters", ALL, (v) =>
    v.file("conftest.py").set("decorated", "basket", "new"),
  );
  judges("a fixture", ["total"], rewrite(FIXTURE));
  judges("a shared fixture", ["total", ...TEXT], {
    given: at("shared", FIXTURE),
    edit: rewrite(FIXTURE),
  });
});

describe("another file", () => {
  for (const kind of ["added", "edited", "removed"]) {
    judges(`${kind}, that nothing asks for`, [], data(kind));
    judges(`${kind}, that a run asks for`, ALL, {
      given: having({ touched: ["data/rates.csv"] }),
      edit: data(kind),
    });
    judges(`${kind}, in a folder that is listed`, kind === "edited" ? [] : ALL, {
      given: having({ touched: ["data"] }),
      edit: data(kind),
    });
  }
  judges("a module that nothing imports", [], data("added", "zones.py"));
  judges("a module that a mutant imports", ALL, {
    given: having({ imports: ["zones"] }),
    edit: data("added", "zones.py"),
  });
  judges("any, where a test runs a program", ["adult", "unused", ...TEXT], {
    given: facts(TEST_PAD, { opaque: true }),
    edit: data("edited"),
  });
});

describe("a static mutant", () => {
  const mutants = { sum: kill(ADD, TEST_ADD), age: { in: ADD, status: "survived" } };
  const given = at("atImport", ADD);
  judges("after a later test", ["age"], { given, mutants, edit: rewrite(TEST_PAD) });
  judges("after any source", ["sum", "age"], { given, mutants, edit: rewrite(PAD) });
});

test("a survivor whose earlier covering tests are as they were needs only the whole suite", () => {
  expect(plan({ edit: facts(TEST_NEW) }).candidates).toEqual(["adult"]);
  expect(plan({ edit: facts(TEST_NEW, { runs: [ADULT] }) }).candidates).toEqual([]);
  expect(plan({ edit: rewrite(TEST_ADULT) }).candidates).toEqual([]);
});

test("such a survivor meets only the new tests and those that need others, unless a test has changed", () => {
  const given = facts(TEST_PAD, { needsOthers: true });
  expect(plan({ given, edit: facts(TEST_NEW) }).candidateTests).toEqual([2, 4]);
  expect(plan({ given, edit: rewrite(TEST_ADD) }).candidateTests).toBeUndefined();
});

test("outside the scope a verdict is outdated, and not judged", () => {
  const mutants = { pad: kill(PAD, TEST_PAD, { inScope: false }) };
  expect(plan({ edit: rewrite(PAD), mutants })).toMatchObject({ outdated: ["pad"], open: [] });
});

test("a verdict serves only its own runner, and one of `fresh` serves all", () => {
  const mutants = {
    none: { in: ADD },
    stale: kill(ADD, TEST_ADD, { stale: true }),
    ...Object.fromEntries(
      ["fast", "fresh", "mutmut"].map((runner) => [runner, kill(ADD, TEST_ADD, { runner })]),
    ),
  };
  expect(plan({ mutants }).open).toEqual(["none", "stale", "mutmut"]);
  expect(plan({ mutants }, { runner: "fresh" }).open).toEqual(["none", "stale", "fast", "mutmut"]);
});

test("with no earlier baseline, or no lines for its file, no verdict holds", () => {
  expect(plan({}, { before: undefined }).open).toEqual(ALL);
  expect(plan({ edit: having({ traced: ["shop.py", "cart.py"] }) }).open).toEqual(TEXT);
});
