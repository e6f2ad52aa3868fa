import { expect, test } from "vitest";
import { Project, python } from "../../support/project.js";

test("excluded code is not called, even through other code, and the search can be turned off", async () => {
  const project = new Project({
    "pyproject.toml": '[tool.mutsieve]\nwitness_exclude = ["bank.charge"]\n',
    "bank.py": `
      def charge(amount):
          return amount + 1

      def order(amount):
          return charge(amount) + 1
    `,
    "test_bank.py": "from bank import order\n\ndef test_order():\n    assert order(5)\n",
  });
  await project.json("run");
  const outcomes = async () => {
    const { mutants } = await project.json("explain", "--all");
    return new Set(mutants.map((each) => `${each.function}: ${each.witness.description}`));
  };
  project.write({ "pyproject.toml": "[tool.mutsieve]\nwitness_search = false\n" });
  expect(await outcomes()).toContain("order: Not searched: witness_search is off.");
  project.write({ "pyproject.toml": '[tool.mutsieve]\nwitness_exclude = ["bank.charge"]\n' });
  expect(await outcomes()).toEqual(
    new Set([
      "charge: Not searched: witness_exclude names this code.",
      "order: Never reached: the search could not make a call that runs this line.",
    ]),
  );
});

test("the tests' calls are recorded though the project turns on coverage and xdist", async () => {
  const files = {
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--cov=bank -n 2"\n',
    "bank.py": "def double(amount):\n    return amount * 2\n",
    "test_bank.py": "from bank import double\n\ndef test_double():\n    assert double(7)\n",
  };
  const project = new Project(files, { python: python("plugins") });
  await project.json("run");
  const { mutants } = await project.json("explain", "--all");
  expect(mutants[0].witness.existingTest.shouldAssert).toBe("assert double(7) == 14");
});

test("a test that would break an existing one, or that rests on the order of a set, is not kept", async () => {
  const project = new Project({
    "pyproject.toml": "",
    "names.py": `
      KNOWN = []

      def register(name: str):
          KNOWN.append(name)
          return len(name) + 1

      def letters():
          return "-".join(set("abcdefgh"))
    `,
    "test_a.py": "import names\n\ndef test_letters():\n    assert names.letters()\n",
    "test_z.py": `
      import names

      def test_nothing_is_registered():
          assert names.KNOWN == []
    `,
  });
  await project.json("run");
  const { files, remaining } = await project.json("kill", "--all");
  const reasons = remaining.map(({ reason }) => reason).join("\n");
  expect(files).toEqual([]);
  expect(reasons).toContain("It makes test_z.py::test_nothing_is_registered fail.");
  expect(reasons).toMatch(/A difference that (nothing shows|no test repeats)/);
});
