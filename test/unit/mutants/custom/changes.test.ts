import { symlinkSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import {
  changeDiff,
  type Resolved,
  resolveChanges,
} from "../../../../src/mutants/custom/changes.js";
import { asReplacement, type CustomMutant, editsOf } from "../../../../src/mutants/custom/edits.js";
import { readProjectFiles } from "../../../../src/project/project.js";
import { Project, python } from "../../../support/project.js";

const CODE = "def f(a):\n    a += 1\n    print(a)\n    a += 1\n    return a\n";
const windows = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
const diff = (file: string, lines = "-    return a\n+    return 0") =>
  `--- a/${file}\n+++ b/${file}\n@@ -4,2 +4,2 @@\n     a += 1\n${lines}\n`;
const inShop = (old: string, replacement: string, line?: number) => ({
  file: "shop.py",
  old,
  new: replacement,
  line,
});

/** An edit that fits, and then another part. */
const besideAnEdit = (part: string) => ({
  diff: `diff --git a/shop.py b/shop.py\n${diff("shop.py")}${part}\n`,
});
const inGit = (headers: string, to = "page.html") =>
  besideAnEdit(`diff --git a/page.html b/${to}\n${headers}`);
const RENAME = "similarity index 90%\nrename from page.html\nrename to new.html";

const CHANGES: [string, CustomMutant, string | Buffer][] = [
  ["a diff", { diff: diff("shop.py") }, CODE.replace("return a", "return 0")],
  [
    "a diff saved on Windows",
    { diff: windows(diff("shop.py")) },
    CODE.replace("return a", "return 0"),
  ],
  [
    "a diff with spaces at the ends of its lines",
    {
      diff: `${diff("shop.py", "-    return a \n+    return 0").replace(/(?<=y|@|1)$/gm, " ")}  \n`,
    },
    CODE.replace("return a", "return 0"),
  ],
  [
    "a file saved on Windows",
    { diff: diff("windows.py") },
    windows(CODE.replace("return a", "return 0")),
  ],
  [
    "several lines in such a file",
    { file: "windows.py", old: "1\n    return a", new: "1\n    pass" },
    windows(CODE.replace("return a", "pass")),
  ],
  [
    "repeated text, with its line",
    inShop("a += 1", "pass", 4),
    CODE.replace("a += 1\n    r", "pass\n    r"),
  ],
  [
    "a file in Latin-1",
    { file: "latin.py", old: "é", new: "ü" },
    Buffer.from("# coding: latin-1\nA = 'ü'\n", "latin1"),
  ],
  ["a template", { file: "page.html", old: "|escape", new: "" }, "{{ name }}\n"],
];
const REFUSALS: [string, CustomMutant, string][] = [
  ["missing text", inShop("a -= 1", ""), 'does not hold "a -= 1"'],
  ["text with other spaces", inShop("a+=1", ""), "other spaces"],
  ["a decomposed accent", { file: "latin.py", old: "e\u0301", new: "e" }, "forms of accents"],
  ["repeated text", inShop("a += 1", "pass"), "2 times, on lines 2, 4"],
  ["no change", inShop("print", "print"), "changes nothing"],
  ["code that only parses", inShop("print(a)", "break"), "syntax error on line 3"],
  ["a path above", { ...inShop("a", "b"), file: "../shop.py" }, "outside the project"],
  ["a link that leads out", { ...inShop("a", "b"), file: "link.py" }, "outside the project"],
  ["a diff of a path above", { diff: diff("../shop.py") }, "outside the project"],
  ["no such file", { ...inShop("a", "b"), file: "cart.py" }, "not a file of the project"],
  ["a test", { ...inShop("pass", "1"), file: "test_shop.py" }, "is test code"],
  ["what the encoding cannot hold", { file: "latin.py", old: "é", new: "€" }, "cannot hold"],
  ["prose", { diff: "make it fail" }, "not a unified diff"],
  ["a diff that is cut short", { diff: diff("shop.py", "+x\n+y\n+z") }, "damaged"],
  ["a diff of other code", { diff: diff("shop.py", "-    b\n+    c") }, "does not fit"],
  ["a diff that is applied", { diff: diff("shop.py", "-    b\n+    return a") }, "already has"],
  ["a rename", inGit(RENAME, "new.html"), "renames page.html to new.html"],
  [
    "a rename with an edit",
    inGit(
      `${RENAME}\n--- a/page.html\n+++ b/new.html\n@@ -1 +1 @@\n-{{ name|escape }}\n+x`,
      "new.html",
    ),
    "renames page.html to new.html",
  ],
  ["a copy", inGit("copy from page.html\ncopy to new.html", "new.html"), "copies page.html"],
  [
    "a binary part",
    inGit("Binary files a/page.html and b/page.html differ"),
    "binary file page.html",
  ],
  ["a binary patch", inGit("GIT binary patch\nliteral 1\nIcmZPo000310RR91\n"), "GIT binary patch"],
  ["a new mode", inGit("old mode 100644\nnew mode 100755"), "changes the mode of page.html"],
  ["an empty file's removal", inGit("deleted file mode 100644"), "deletes page.html"],
  ["a new empty file", inGit("new file mode 100644"), "adds the empty file page.html"],
  [
    "a new link",
    inGit("new file mode 120000\n--- /dev/null\n+++ b/page.html\n@@ -0,0 +1 @@\n+shop.py"),
    "as a link",
  ],
  [
    "a binary part of `diff -r`",
    { diff: `${diff("shop.py")}Binary files a/x and b/x differ\n` },
    "a/x and b/x",
  ],
  ["a file on one side of `diff -r`", { diff: `Only in b: x\n${diff("shop.py")}` }, "Only in b: x"],
  ["a huge mutant", inShop("print(a)", "a".repeat(1 << 20)), "larger than 1 MB"],
];
const APART = { edits: [inShop("f(a)", "f(a, b)"), inShop("return a", "return b")] };
const resolved = new Map<CustomMutant, Resolved | undefined>();

beforeAll(async () => {
  const project = new Project({
    ...{ "shop.py": CODE, "windows.py": windows(CODE), "test_shop.py": "pass\n" },
    "latin.py": Buffer.from("# coding: latin-1\nA = 'é'\n", "latin1"),
    "page.html": "{{ name|escape }}\n",
  });
  symlinkSync(new Project({ "a.py": "a = 1\n" }).path("a.py"), project.path("link.py"));
  const files = { ...readProjectFiles(project.root), interpreter: { executable: python() } };
  const mutants = [...[...CHANGES, ...REFUSALS].map(([, mutant]) => mutant), APART];
  const all = await resolveChanges(
    files,
    project.root,
    mutants.map((each) => () => editsOf(each)),
    {},
  );
  for (const [index, mutant] of mutants.entries()) resolved.set(mutant, all[index]);
});

test.each(CHANGES)(
  "%s gives the mutated file, and so does its saved form",
  (_, mutant, expected) => {
    const [{ path, before, patch, bytes }] = resolved.get(mutant);
    expect(bytes).toEqual(Buffer.from(expected));
    const [edit] = editsOf(asReplacement(path, before, patch));
    const plain = before.lines(1, before.lineCount);
    expect(edit.apply(plain)).toBe(editsOf(mutant)[0].apply(plain));
  },
);

test.each(REFUSALS)("%s is refused", (_, mutant, message) => {
  expect(resolved.get(mutant).message).toContain(message);
});

test("the lines between two edits are not shown as changed", () => {
  expect(changeDiff(resolved.get(APART)[0])).toBe(
    "- def f(a):\n+ def f(a, b):\n  …\n-     return a\n+     return b",
  );
});
