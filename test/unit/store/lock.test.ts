import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { withLock } from "../../../src/store/lock.js";
import { Project } from "../../support/project.js";

test.each([
  ["text", { ".mutsieve/lock": "not a database\n".repeat(20) }],
  ["a folder", { ".mutsieve/lock/inner": "" }],
])("a lock that has become %s is mended, and keeps others out", async (_, files) => {
  const { root } = new Project(files);
  const order = [];
  let second: Promise<unknown> | undefined;
  await withLock(root, {}, async () => {
    second = withLock(root, { onNotice: () => order.push("waits") }, async () =>
      order.push("second"),
    );
    order.push("first");
  });
  await second;
  expect(order).toEqual(["waits", "first", "second"]);
});

test("a link in the lock's place is not followed", async () => {
  const project = new Project({ ".mutsieve/.gitignore": "*", notes: "mine\n".repeat(50) });
  symlinkSync("../notes", project.path(".mutsieve/lock"));
  expect(await withLock(project.root, {}, async () => project.read("notes"))).toBe(
    "mine\n".repeat(50),
  );
});
