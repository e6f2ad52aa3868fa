import { expect, test } from "vitest";
import { withStore } from "../../../src/store/store.js";
import { scratchFolder } from "../../support/project.js";

const candidate = (line) => ({ log: [line] });

test("values are written over, and replaced all at once", () =>
  withStore(scratchFolder(), ({ candidates }) => {
    candidates.write("it's", candidate("old"));
    candidates.write("it's", candidate("new"));
    expect([candidates.read("it's"), candidates.read("other")]).toEqual([
      candidate("new"),
      undefined,
    ]);
    candidates.replaceAll(new Map([["other", candidate("a")]]));
    expect([...candidates.all()]).toEqual([["other", candidate("a")]]);
  }));

test("a damaged value is an error", () =>
  withStore(scratchFolder(), ({ candidates, database }) => {
    database.exec("INSERT INTO candidates VALUES ('a', '{}')");
    expect(() => candidates.read("a")).toThrow("damaged");
  }));
