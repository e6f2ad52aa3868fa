import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, python, REPOSITORY, scratchFolder } from "../../support/project.js";
import { SMALL } from "../../support/samples.js";

const UV = join(REPOSITORY, ".tools/lint/bin/uv");
const NO_INDEX = { PIP_NO_INDEX: "1", PIP_FIND_LINKS: "", UV_OFFLINE: "1", UV_NO_CACHE: "1" };

function withCache(cache, env) {
  return new Project(SMALL, { python: python("bare"), env: { MUTSIEVE_CACHE_DIR: cache, ...env } });
}

async function checksOf(project) {
  const { checks } = JSON.parse((await project.mutsieve("doctor", "--json")).stdout);
  return Object.fromEntries(
    checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`]),
  );
}

test("doctor does not call a tool cached that it cannot have", async () => {
  expect(await checksOf(withCache(scratchFolder(), NO_INDEX))).toMatchObject({
    mutmut: expect.stringMatching(/^problem: Could not install mutmut/),
    pytest: expect.stringMatching(/^problem: Could not install pytest/),
    tools: expect.stringContaining("not installed yet: hypothesis, coverage"),
  });
});

test("prepared tools serve another cache with no index, and a damaged one is mended", async () => {
  const prepared = await withCache(process.env.MUTSIEVE_CACHE_DIR, { UV }).json("prepare");
  const cache = scratchFolder();
  const tools = join(cache, "tools");
  cpSync(join(prepared.cache, "tools"), tools, {
    recursive: true,
    dereference: true,
    preserveTimestamps: true,
    filter: (path) => !path.includes("/installing-"),
  });
  expect(await checksOf(withCache(cache, NO_INDEX))).toMatchObject({
    mutmut: expect.stringMatching(/^ok: .* from its own cache/),
    tools: "ok: the other tools are installed too",
    tests: expect.stringMatching(/^ok/),
  });

  const ruff = join(
    tools,
    readdirSync(tools).find((name) => name.startsWith("ruff-")),
  );
  rmSync(join(ruff, "bin/ruff"));
  const { tools: mended } = await withCache(cache, { UV }).json("prepare");
  expect(mended.filter(({ source }) => source !== "cache")).toMatchObject([{ name: "ruff" }]);
  expect(readdirSync(join(ruff, "bin"))).toEqual(["ruff"]);
});
