import { execa } from "execa";
import { expect, test } from "vitest";
import { mutatedSource } from "../../support/expected.js";
import { gemini } from "../../support/gemini.js";
import { isDetected } from "../../support/plain-pytest.js";
import { Project, python } from "../../support/project.js";

async function passes(project, ...args) {
  const options = { cwd: project.root, env: { MODE: "test" }, reject: false };
  return (await execa(project.python, ["-B", ...args], options)).exitCode === 0;
}

async function expectVerdictsOf(project, ...args) {
  const mutants = await project.mutants();
  expect(new Set(mutants.map(({ status }) => isDetected(status))).size).toBe(2);
  for (const mutant of mutants) {
    project.write({ [mutant.file]: Buffer.from(mutatedSource(mutant)) });
    expect(await passes(project, ...args), mutant.id).toBe(!isDetected(mutant.status));
    project.write({ [mutant.file]: Buffer.from(mutant.source) });
  }
}

const FARES = `
  def rate():
      return 3

  def fare(stops):
      """
      >>> fare(0)
      0
      """
      return stops * rate() if stops < 9 else None

  def left(seats):
      return seats - 1
`;

const UNITTEST = {
  "fares.py": FARES,
  "pyproject.toml": '[tool.mutsieve]\nenv = { MODE = "test" }\n',
  "test_fares.py": `
    import doctest, os, unittest
    import fares

    def setUpModule():
        global RATE
        RATE = fares.rate()

    class Fares(unittest.TestCase):
        @classmethod
        def tearDownClass(cls):
            assert fares.left(3) == 2

        def test_fare(self):
            for stops in (1, 2):
                with self.subTest(stops):
                    self.assertEqual(fares.fare(stops), stops * RATE)

        def test_rate(self):
            self.assertEqual((RATE, os.environ["MODE"], Suite.is_open), (3, "test", True))

        @unittest.skip("never")
        def test_skipped(self):
            self.fail()

    class Suite(unittest.TestSuite):
        def run(self, result):
            Suite.is_open = True
            return super().run(result)

    def load_tests(loader, tests, pattern):
        return Suite([tests, doctest.DocTestSuite(fares)])
  `,
};

test("unittest's fixtures, subtests and own suites give its verdicts", async () => {
  const project = new Project(UNITTEST, { python: python("bare") });
  await project.json("run", "--jobs", "1");
  await expectVerdictsOf(project, "-m", "unittest");
  expect(await project.json("test")).toMatchObject({ passed: 3, skipped: 1 });
  expect(await project.json("test", "test_fares.py::Fares::test_rate")).toMatchObject({
    passed: 1,
  });
  expect(await project.json("test", "--", "--ignore=fares.py")).toMatchObject({ passed: 2 });
  expect(await project.json("audit", "--jobs", "1")).toMatchObject({ tests: 3 });

  project.write({ "test_lost.py": "import lost\n" });
  const { stderr } = await project.mutsieve("run", "--jobs", "1");
  expect(stderr).toContain("1 test fails with no mutant: test_lost.py");
  expect(stderr).toContain("MODE=test");
});

test("a model's tests are measured, confined and proven under unittest", async () => {
  const server = await gemini({
    tests: [
      "self.assertEqual(left(5), 4)",
      "left(6)",
      "import os; self.assertEqual(left(1), os.system('true'))",
    ].map((body, index) => ({ target: "left", code: `def test_${index}(self):\n    ${body}\n` })),
  });
  const project = new Project(UNITTEST, { env: server.env });
  // The model has no reply left for repairs, so the exit code is not 0.
  const flags = ["--function=left", "--no-mutation", "--json"];
  const result = JSON.parse((await project.mutsieve("unit-tests", "fares.py", ...flags)).stdout);
  expect(result.kept).toHaveLength(1);
  expect(result.rejected.map(({ reason }) => reason).join()).toMatch(/confined/);
  expect(result.rejected.map(({ reason }) => reason).join()).toMatch(/asserts nothing/);
});

test("Django runs under its TEST_RUNNER, serially, and finds the tests that kill writes", async () => {
  const files = {
    "manage.py": `
      import os, sys
      from django.core.management import execute_from_command_line
      os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
      execute_from_command_line(sys.argv)
    `,
    "settings.py": `
      INSTALLED_APPS = ["shop"]
      DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite"}}
      TEST_RUNNER = "shop.tests.Runner"
      PAYMENTS = "live"
    `,
    "shop/__init__.py": "",
    "shop/models.py": `
      from django.db import models

      class Order(models.Model):
          cents = models.IntegerField()

          def is_large(self):
              return self.cents > 10
    `,
    "shop/tests.py": `
      from django.conf import settings
      from django.test import TestCase, runner
      from shop.models import Order

      class Runner(runner.DiscoverRunner):
          def __init__(self, **options):
              settings.PAYMENTS = "fake"
              super().__init__(**{**options, "parallel": 2})

      class Empty(TestCase):
          def test_none(self):
              self.assertFalse(Order.objects.exists())

      class Orders(TestCase):
          def setUp(self):
              self.assertEqual(settings.PAYMENTS, "fake")

          def test_large(self):
              self.assertTrue(Order.objects.create(cents=11).is_large())
    `,
  };
  const project = new Project(files, { python: python("frameworks") });
  await project.json("run", "shop", "--jobs", "1");
  expect((await project.mutants()).map(({ status }) => status)).toEqual(["Survived", "Killed"]);
  await project.json("kill", "--jobs", "1");
  expect(await passes(project, "manage.py", "test", "-p", "*_mutants.py")).toBe(true);
  expect(Object.values(await project.statuses())).toEqual(["Killed", "Killed"]);
});

test("a plain command judges mutants, and says what it cannot do", async () => {
  const project = new Project({
    "fares.py": "def is_long(stops):\n    return stops > 9\n",
    "pyproject.toml": '[tool.mutsieve]\ntest_command = ["sh", "check.sh"]\n',
    "check.sh": "python -m unittest\n",
    "test_fares.py": `
      import unittest, fares

      class Fares(unittest.TestCase):
          def test_long(self):
              self.assertTrue(fares.is_long(10))
    `,
  });
  await project.json("run", "--jobs", "1");
  await expectVerdictsOf(project, "-m", "unittest");
  expect((await project.mutsieve("audit")).stderr).toContain("An audit needs single tests");
  await project.json("kill", "--jobs", "1");
  expect(Object.values(await project.statuses())).toEqual(["Killed", "Killed"]);

  project.write({ "check.sh": "true\n" });
  expect((await project.mutsieve("run")).stderr).toContain("ran none of the sources");
});
