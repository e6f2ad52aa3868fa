import { expect, test } from "vitest";
import { withStore } from "../../../src/store/store.js";
import { scratchFolder } from "../../support/project.js";

const trace = (path: string) => ({ called: {}, read: [path], variables: [] });

test("values are written over, and replaced all at once", () =>
  withStore(scratchFolder(), ({ traces }) => {
    traces.write("it's", trace("old"));
    traces.write("it's", trace("new"));
    expect([traces.read("it's"), traces.read("other")]).toEqual([trace("new"), undefined]);
    traces.replaceAll(new Map([["other", trace("a")]]));
    expect([...traces.all()]).toEqual([["other", trace("a")]]);
  }));

test("a damaged value is an error", () =>
  withStore(scratchFolder(), ({ traces, database }) => {
    database.exec("INSERT INTO traces VALUES ('a', '{}')");
    expect(() => traces.read("a")).toThrow("damaged");
  }));
