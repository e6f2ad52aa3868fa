import { expect, test } from "vitest";
import { readGivenMutants } from "../../../../src/mutants/custom/given-file.js";
import { Project } from "../../../support/project.js";

const read = (name: string, text: string) =>
  readGivenMutants(new Project({ [name]: text }).path(name));

test("the extension tells the format, in either case", async () => {
  expect(
    await read("A.TOML", 'version = 1\n[[mutant]]\nfile = "a.py"\nold = "1"\nnew = "2"'),
  ).toEqual([{ file: "a.py", old: "1", new: "2" }]);
  await expect(read("a.json", "// Mine\n[]")).rejects.toThrow("is not valid JSON");
});

test("a field of the wrong type is named", async () => {
  const mutant = { file: "a.py", old: "1", new: "2", line: "5" };
  await expect(read("a.json", JSON.stringify([mutant]))).rejects.toThrow(/line: .*expected number/);
});

test("a file is read only up to a limit", async () => {
  expect((await read("a.diff", "x".repeat(4 << 20)))[0].diff).toHaveLength(4 << 20);
  await expect(read("a.diff", "x".repeat(5 << 20))).rejects.toThrow("a.diff is larger than 4 MB");
});
