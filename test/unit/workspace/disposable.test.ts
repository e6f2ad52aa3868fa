import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Disposable } from "../../../src/workspace/disposable.js";
import { scratchFolder } from "../../support/project.js";

afterEach(() => vi.unstubAllEnvs());

function included(entries, addresses) {
  const disposable = new Disposable("/project", entries);
  return addresses.filter((each) => disposable.includes(each));
}

test("a CI job may change this machine's servers, and no other server or path", async () => {
  const folder = scratchFolder();
  const server = createServer().listen(join(folder, "s"));
  await once(server, "listening");
  const local = ["localhost:6379", "@abstract", join(folder, "s")];
  const addresses = [...local, "db:5432", folder];
  expect(included([], addresses)).toEqual([]);
  vi.stubEnv("CI", "true");
  expect(included([], addresses)).toEqual(local);
  server.close();
});

test("entries name servers, any port of a host, and folders with all that is in them", () => {
  vi.stubEnv("MUTSIEVE_DISPOSABLE", "db:* cache:6379");
  const allowed = ["db:5432", "cache:6379", "localhost:9200", "/data/a.txt"];
  const others = ["cache:6380", "localhost:9201", "/database"];
  expect(included(["127.0.0.1:9200", "../data"], [...allowed, ...others])).toEqual(allowed);
});
