import { expect, test } from "vitest";
import { gemini } from "../../support/gemini.js";
import { Project } from "../../support/project.js";

const FILES = {
  "pyproject.toml": "[tool.mutsieve]\nwitness_search = false\n",
  "age.py": "def is_adult(age):\n    return age >= 18\n",
  "test_age.py": "from age import is_adult\ndef test_forty():\n    assert is_adult(40)\n",
};
const killer = (mutant, assertion) => ({
  mutant,
  code: `from age import is_adult\ndef test_eighteen_is_adult():\n    assert ${assertion}\n`,
});

test("Gemini's tests for survivors are refused and repaired until one is proven to kill", async () => {
  const server = await gemini(
    { tests: [killer("M1", "not is_adult(18)"), killer("M2", "is_adult(30)"), killer("M9", "0")] },
    { tests: [killer("M1", "is_adult(18)")] },
  );
  const project = new Project(FILES, { env: server.env });
  await project.json("run");
  const result = await project.json("kill", "--all");
  const [first, second] = server.requests.map(({ prompt }) => prompt);
  expect(first).toMatch(
    /`age`.*18 {2}# M1, M2.*M1, in is_adult.*\+ return age > 18.*def test_forty/s,
  );
  expect(second).toMatch(/refused.*not is_adult\(18\).*refused.*is_adult\(30\)/s);
  expect(result).toMatchObject({ score: 100, usage: { requests: 2 } });
  expect(result.files).toMatchObject([{ tests: [{ origin: "model" }] }]);
  expect(project.read(result.files[0].path).match(/assert .*/g)).toEqual(["assert is_adult(18)"]);
});
