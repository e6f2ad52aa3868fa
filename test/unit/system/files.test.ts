import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { createAtomically, decodeText, writeAtomically } from "../../../src/system/files.js";
import { Project } from "../../support/project.js";

test("text is UTF-8 unless its byte-order mark says otherwise", () => {
  const wide = () => Buffer.from("\ufeffé = 😀", "utf16le");
  const files = [Buffer.from("é = 😀"), Buffer.from("\ufeffé = 😀"), wide(), wide().swap16()];
  expect(files.map(decodeText)).toEqual(Array(4).fill("é = 😀"));
});

test("a file that is replaced keeps its mode, and links to it stay links", () => {
  const folder = new Project({ "real/a": "old" });
  chmodSync(folder.path("real/a"), 0o640);
  symlinkSync("real/a", folder.path("link"));
  symlinkSync("real/b", folder.path("dangling"));
  for (const name of ["link", "dangling"]) {
    writeAtomically(folder.path(name), name);
    expect(lstatSync(folder.path(name)).isSymbolicLink()).toBe(true);
  }
  expect([folder.read("real/a"), folder.read("real/b")]).toEqual(["link", "dangling"]);
  expect(statSync(folder.path("real/a")).mode & 0o777).toBe(0o640);
  expect(readdirSync(folder.path("real"))).toEqual(["a", "b"]);
});

test("a new file never replaces a file or follows a link", () => {
  const folder = new Project({ a: "mine" });
  symlinkSync("elsewhere", folder.path("link"));
  for (const name of ["a", "link"])
    expect(() => createAtomically(folder.path(name), "new")).toThrow("EEXIST");
  createAtomically(folder.path("b"), "new");
  expect([folder.read("a"), folder.read("b")]).toEqual(["mine", "new"]);
  expect(readdirSync(folder.root)).toEqual(["a", "b", "link"]);
});
