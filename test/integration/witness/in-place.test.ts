import { expect, test } from "vitest";
import { Project } from "../../support/project.js";

const TESTS = `import unittest

from till import Till


class TillTest(unittest.TestCase):
    def setUp(self):
        self.till = Till()

    def test_add(self):
        self.till.add(4)
        self.assertTrue(self.till.total)

    def test_fee(self):
        self.assertTrue(self.till.fee(3))
`;

test("under unittest, with its files listed, `kill` takes no credit and keeps its work", async () => {
  const project = new Project({
    "pyproject.toml": '[tool.mutsieve]\ntest_command = ["python", "-m", "unittest", "test_till"]\n',
    "till.py": `
      class Till:
          total = True

          def add(self, price):
              self.total = -price

          def fee(self, price):
              return -price
    `,
    "test_till.py": TESTS,
  });
  await project.json("run");
  const mine = TESTS.replace("True(self.till.fee(3))", "Equal(self.till.fee(3), -3)");
  project.write({ "test_till.py": mine });

  const apart = await project.json("kill", "--all", "--dry-run");
  expect(apart.alreadyKilled).toEqual([expect.stringContaining("fee")]);
  expect(apart.killed).toEqual([expect.stringContaining("add")]);
  expect(apart.files[0].text).toContain("class TillTest(test_till.TillTest):");
  expect(apart.note).toContain("add test_till_mutants to its arguments");
  expect((await project.mutsieve("show", apart.killed[0])).stdout).toContain("kill --in-place");
  expect(project.read("test_till.py")).toBe(mine);

  const { files, score } = await project.json("kill", "--in-place");
  const added = "        self.assertEqual(self.till.total, -4)\n";
  expect(files).toMatchObject([{ diff: expect.stringContaining(`+${added}`) }]);
  expect(project.read("test_till.py")).toBe(mine.replace("total)\n", `total)\n${added}`));
  expect(score).toBe(100);
});

test("a test that needs the rest of the suite costs its file no assertion", async () => {
  const project = new Project({
    "pyproject.toml": "",
    "till.py": `
      def fee(price):
          return -price

      def refund(price):
          return -price
    `,
    "tests/test_start.py": `
      import os

      def test_start():
          os.environ["TILL_IS_OPEN"] = "1"
    `,
    "tests/test_till.py": `
      import os

      from till import fee, refund

      def test_is_open():
          assert os.environ["TILL_IS_OPEN"]

      def test_fee():
          assert fee(3)

      def test_refund():
          assert refund(4)
    `,
  });
  await project.json("run");
  const { score, remaining } = await project.json("kill", "--in-place");
  expect([score, remaining]).toEqual([100, []]);
  expect(project.read("tests/test_till.py")).toMatch(/fee\(3\) == -3.*refund\(4\) == -4/s);
});
