import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { errorCode } from "../../../src/model/errors.js";
import { Database, driverFor } from "../../../src/store/sqlite.js";
import { scratchFolder } from "../../support/project.js";

function withTable(path = ":memory:") {
  const database = new Database(path, { timeout: 0 });
  database.exec("CREATE TABLE IF NOT EXISTS t (n INTEGER, s TEXT)");
  const add = (n: number, s = "") => database.prepare("INSERT INTO t VALUES (?, ?)").run(n, s);
  return { database, add, numbers: () => database.prepare("SELECT n FROM t").pluck().all() };
}

function codeOf(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return errorCode(error);
  }
}

test.each([
  ["20.19.0", "@photostructure/sqlite"],
  ["22.22.2", "@photostructure/sqlite"],
  ["24.14.1", "@photostructure/sqlite"],
  ["24.15.0", "node:sqlite"],
  ["25.0.0", "@photostructure/sqlite"],
  ["26.0.0", "node:sqlite"],
])("Node %s uses %s", (version, driver) => expect(driverFor(version)).toBe(driver));

test("a row is an object, an array or one value", () => {
  const { database, add } = withTable();
  add(1, "é😀");
  const query = () => database.prepare("SELECT n, s FROM t WHERE n = ?");
  expect(query().get(1)).toEqual({ n: 1, s: "é😀" });
  expect(query().raw().all(1)).toEqual([[1, "é😀"]]);
  expect([...query().pluck().iterate(1)]).toEqual([1]);
  expect(query().pluck().get(2)).toBeUndefined();
});

test("a failed transaction undoes its own writes, and no others", () => {
  const { database, add, numbers } = withTable();
  const failAfterAdding = (n: number) => () =>
    database.transaction(() => {
      database.transaction(() => add(n));
      throw new Error("stop");
    });
  database.transaction(() => {
    add(1);
    expect(failAfterAdding(2)).toThrow("stop");
    add(3);
  });
  expect(failAfterAdding(4)).toThrow("stop");
  expect(numbers()).toEqual([1, 3]);
});

test("a closed file can be copied and replaced, though a statement is still held", () => {
  const [path, copy] = [join(scratchFolder(), "a.db"), join(scratchFolder(), "b.db")];
  const addAndClose = (n: number) => {
    const { database, add } = withTable(path);
    database.exec("PRAGMA journal_mode = WAL");
    const held = database.prepare("SELECT n FROM t");
    add(n);
    database.close();
    return held;
  };
  const held = [addAndClose(1)];
  copyFileSync(path, copy);
  held.push(addAndClose(2));
  copyFileSync(copy, path);
  expect([withTable(copy).numbers(), withTable(path).numbers()]).toEqual([[1], [1]]);
  for (const statement of held) expect(() => statement.all()).toThrow(/finalized|closed/);
});

test("errors carry SQLite's names", () => {
  const [path, text] = [join(scratchFolder(), "a.db"), join(scratchFolder(), "text")];
  const [first, second] = [withTable(path), withTable(path)];
  expect(first.database.transaction(() => codeOf(() => second.add(1)))).toBe("SQLITE_BUSY");
  first.database.exec("PRAGMA max_page_count = 2");
  const overfill = () => first.database.transaction(() => first.add(1, "x".repeat(99_999)));
  expect(codeOf(overfill)).toBe("SQLITE_FULL");
  expect(codeOf(() => new Database(join(path, "below")))).toBe("SQLITE_CANTOPEN");
  writeFileSync(text, "not a database ".repeat(500));
  expect(codeOf(() => withTable(text))).toBe("SQLITE_NOTADB");
  expect(codeOf(() => new Database(text).prepare("SELECT * FROM t"))).toBe("SQLITE_NOTADB");
});
