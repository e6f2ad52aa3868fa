import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readOutlines } from "../../../src/project/outlines.js";
import { python, scratchFolder } from "../../support/project.js";

test("a file is left out if its mutants would be written with other bytes elsewhere", async () => {
  const folder = scratchFolder();
  // A Chinese character, on which Python and iconv agree, and a Cyrillic one, on which they do not.
  const files = { "chinese.py": "\xa4\xa4", "cyrillic.py": "\xc7\xb3" };
  for (const [name, bytes] of Object.entries(files))
    writeFileSync(join(folder, name), `# coding: big5\nA = "${bytes}"\n`, "latin1");
  const project = { interpreter: { executable: python() }, snapshot: {} };
  const outlined = await readOutlines(project, folder, Object.keys(files), {});
  expect(outlined.files.map(({ text }) => text)).toEqual(['# coding: big5\nA = "中"\n']);
  expect(outlined.problems).toEqual([
    { path: "cyrillic.py", problem: "mutsieve cannot write its encoding, big5" },
  ]);
});
