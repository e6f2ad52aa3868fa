import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Drafting } from "../../../src/author/drafts.js";
import { Helper } from "../../../src/system/helper.js";
import { dedent, Project, python } from "../../support/project.js";

let drafting: Drafting;
beforeAll(async () => {
  const helper = await Helper.start("author.drafts", { python: python("bare") });
  drafting = new Drafting(helper, { module: "shop", framework: "pytest", pathSetUp: "" });
  return () => helper.stop();
});

const split = (code) => drafting.split({ target: "", code: dedent(code) });
const problemOf = async (body) => {
  const head =
    "import pytest\nfrom shop import f, max\ndef check(x):\n assert x == 1\ndef test_it(self, capsys):\n";
  return (await split(head + body.replace(/^/gm, " ")))[0].problem;
};

test.each([
  "assert f(1) == 2",
  "assert max(1, 2) == 2",
  "x = f(1)\ny = [x]\nassert y",
  "items = []\nf(items)\nassert items == [1]",
  "seen = []\ndef note(x): seen.append(x)\nf(note)\nassert seen == [1]",
  "for x in f():\n assert x > 0",
  "with pytest.raises(ValueError): f(1)",
  "with pytest.raises(Exception, match='no'): f(1)",
  "self.assertRaises(ValueError, f, 1)",
  "spy = object()\nf(spy)\nspy.assert_called_once()",
  "f()\nassert capsys.readouterr().out == 'a'",
  "try:\n f()\nexcept ValueError as error:\n assert str(error) == 'no'",
  "check(f(1))",
  "assert f().skip == 1",
])("%j asserts something", async (body) => {
  expect(await problemOf(body)).toBeNull();
});

test.each([
  "f(1)",
  "f(1)\nassert True",
  "f(1)\nassert 1 + 1 == 2, f(1)",
  "f(1)\nx = 4\nassert x == 4",
  "f(1)\nx = 4\nself.assertEqual(x, 4)",
  "x = f(1)\nassert x == x",
  "assert f(1) or True",
  "assert (f(1) == 2, 'message')",
  "assert isinstance(f(1), object)",
  "f(1)\nself.assertTrue(True)",
  "self.assertEqual(f(1), f(1))",
  "with pytest.raises(Exception): f(1)",
  "try:\n assert f(1) == 2\nexcept Exception:\n pass",
  "pytest.xfail()\nassert f(1) == 2",
])("%j proves nothing", async (body) => {
  expect(await problemOf(body)).toMatch(/asserts nothing|expected to fail/);
});

test("a module is split into tests that each keep their comments and only what they need", async () => {
  const drafts = await split(`
    import os, pytest
    from shop import f, g
    @pytest.fixture
    def test_data():
        return os.sep
    # About f.
    def test_f(test_data):
        assert f(test_data)
    class TestG:
        limit = 2
        def test_low(self):
            assert g(1) < self.limit
        def test_high(self):
            assert g(3) > self.limit
    if __name__ == "__main__":
        pytest.main()
  `);
  expect(drafts.map(({ name }) => name)).toEqual(["test_f", "test_low", "test_high"]);
  expect(drafts[0].source).toMatch(
    /^import os\n\nimport pytest\n\nfrom shop import f\n.*def test_data.*# About f/s,
  );
  const klass =
    "class TestG:\n    limit = 2\n\n    def test_low(self):\n        assert g(1) < self.limit\n";
  expect(drafts[1].source).toBe(`from shop import g\n\n\n${klass}`);
  expect((await drafting.merge(drafts)).text).toContain(`${klass}\n    def test_high`);
});

test("any text is split into drafts or refused, and what is not refused can be merged", async () => {
  const lines = fc.constantFrom(
    ...[
      "def test_a():",
      "class TestB:",
      "class TestB: x = 1",
      "    def test_b(self):",
      "    assert f()",
      "        assert f()",
    ],
    ...[
      "def test_c(): assert f()",
      "import os; x = f",
      "from a import *",
      "# é",
      "@f",
      '"""',
      "\0",
      "\f",
      "\r",
      "\t",
      "\\",
      "(",
      ")",
    ],
  );
  await fc.assert(
    fc.asyncProperty(fc.array(lines, { maxLength: 5 }), async (parts) => {
      const drafts = await drafting.split({ target: "", code: parts.join("\n") });
      const sound = drafts.filter(({ problem }) => !problem);
      expect(drafts).not.toEqual([]);
      expect(new Set((await drafting.merge([...sound, ...sound])).names).size).toBe(
        2 * sound.length,
      );
    }),
    { seed: 1, numRuns: 600 },
  );
});

test("tests that pass apart still pass in one file, however their names collide", async () => {
  const shapes = [
    (n) =>
      `VALUE = ${n}\ndef get(): return VALUE\ndef test_a():\n    assert ("é", get()) == ("é", ${n}) and f"{VALUE}" == "${n}"`,
    (n) =>
      `import pytest\n@pytest.fixture\ndef value(): return ${n}\ndef test_a(value):\n    assert value == ${n}`,
    (n) =>
      `class TestA:\n    value = ${n}\n    def test_a(self):\n        assert self.value == ${n}`,
    (n) => `import datetime\ndef test_a():\n    assert datetime.timedelta(${n}).days == ${n}`,
    (n) =>
      `from datetime import datetime\ndef test_a():\n    assert datetime(${n}, 1, 1).year == ${n}`,
    (n) => `from math import floor as get\ndef test_a():\n    assert get(${n}.5) == ${n}`,
  ];
  const one = fc
    .tuple(fc.constantFrom(...shapes), fc.integer({ min: 1, max: 3 }))
    .map(([shape, n]) => shape(n));
  const modules = fc.sample(fc.array(one, { minLength: 5, maxLength: 8 }), {
    seed: 1,
    numRuns: 20,
  });
  const project = new Project();
  for (const [index, sources] of modules.entries()) {
    const { text } = await drafting.merge(sources.map((source) => ({ source })));
    project.write({ [`test_${index}.py`]: text });
  }
  expect((await project.pytest()).stdout).toMatch(
    new RegExp(`^${modules.flat().length} passed in`, "m"),
  );
});
