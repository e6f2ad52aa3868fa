import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { heldProject } from "../../support/held-project.js";
import { connect } from "../../support/mcp.js";
import { expectNoProcessLeft } from "../../support/processes.js";
import { COMMAND, Project, REPOSITORY, scratchFolder } from "../../support/project.js";
import { SMALL, SMALL_STATUSES } from "../../support/samples.js";

const toolsNamedIn = (text) =>
  text.match(/\b[a-z]+(_[a-z]+)+\b/g).filter((word) => word !== "job_id");

test("tools have flat, described schemas and annotations, and there is a prompt", async () => {
  const { client } = await connect(new Project(SMALL));
  const { tools } = await client.listTools();
  expect(JSON.stringify(tools)).not.toMatch(/\$schema|\$ref/);
  for (const { name, inputSchema, annotations } of tools) {
    expect(Object.keys(annotations), name).toHaveLength(4);
    for (const [parameter, { description }] of Object.entries(inputSchema.properties))
      expect(description, `${name}.${parameter}`).toBeTruthy();
  }
  const { messages } = await client.getPrompt({
    name: "strengthen_tests",
    arguments: { target: "shop" },
  });
  const named = toolsNamedIn(messages[0].content.text);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(named));
});

test("--tools mutation offers the whole loop, and nothing that fuzzes or asks a model for code", async () => {
  const { client, call } = await connect(new Project(SMALL), {}, ["--tools", "mutation"]);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  const { messages } = await client.getPrompt({ name: "strengthen_tests" });
  expect(names).toEqual(expect.arrayContaining(toolsNamedIn(messages[0].content.text)));
  expect(names.filter((name) => /fuzz|generate|create|analyze/.test(name))).toEqual([]);
  await expect(call("fuzz_python_file", { file_path: "shop.py" })).rejects.toThrow("no tool");
});

test("--text-only sends the same text, and no structured content", async () => {
  const project = new Project(SMALL);
  const answer = async (...flags) => (await connect(project, {}, flags)).call("clean_mutmut_cache");
  const both = await answer();
  expect(both.data).toEqual({ removed: [], kept: [] });
  expect(await answer("--text-only")).toEqual({ ...both, data: undefined });
});

test("arguments cannot leave the project or smuggle in a command", async () => {
  const project = new Project(SMALL);
  symlinkSync(scratchFolder(), project.path("out"));
  const before = project.snapshot();
  const { call } = await connect(project);
  for (const [tool, args, message] of [
    ["run_mutmut", { target: "../elsewhere.py" }, "outside the project"],
    ["run_mutmut", { target: "out/x.py" }, "outside the project"],
    ["run_mutmut", { target: "shop.py; touch made" }, "names no source file"],
    ["run_mutmut", { options: "--python ./made" }, "Bad options"],
    ["run_mutmut", { targt: "shop" }, "targt"],
    ["run_tests", { selection: "--junitxml=made" }, "refused the selection"],
    ["run_tests", { selection: "out" }, "outside the project"],
    ["run_mutmut", { target: "nothing" }, "check_setup lists the sources"],
    ["job_status", { job_id: "job-99" }, "There is no job"],
  ]) {
    expect(await call(tool, args)).toEqual({
      isError: true,
      data: undefined,
      text: expect.stringContaining(message),
    });
  }
  expect(project.snapshot()).toEqual(before);
});

test("a long call returns a job, which can be waited for", async () => {
  const { project, reached, release } = heldProject();
  const { call, callOnce } = await connect(project, { MUTSIEVE_MCP_WAIT_SECONDS: "0.2" });
  const { job_id } = (await callOnce("run_mutmut", { options: "--max-children 1" })).data;
  await reached();
  expect((await callOnce("job_status", { job_id })).data).toMatchObject({
    status: "running",
    progress: { stage: "Judging mutants" },
  });
  release();
  expect((await call("job_status", { job_id })).data.counts.killed).toBe(1);
});

test.each(["a cancelled request", "a cancelled job", "a client that vanishes"])(
  "%s stops the work and keeps its verdicts",
  async (ending) => {
    const { project, name, reached, release } = heldProject();
    const isJob = ending === "a cancelled job";
    const { callOnce, transport } = await connect(project, {
      MUTSIEVE_MCP_WAIT_SECONDS: isJob ? "0.2" : "200",
      MUTSIEVE_IDLE_SECONDS: "0.2",
    });
    const request = new AbortController();
    const reply = callOnce(
      "run_mutmut",
      { options: "--max-children 1" },
      { signal: request.signal, timeout: 200_000 },
    ).catch(() => {});
    await reached();
    if (isJob)
      expect(
        (await callOnce("job_status", { job_id: (await reply).data.job_id, cancel: true })).data
          .status,
      ).toBe("cancelled");
    else if (ending === "a cancelled request") request.abort();
    else {
      const closed = new Promise((resolve) => transport._process.on("exit", resolve));
      transport._process.stdin.end();
      expect(await closed).toBe(0);
    }
    await expectNoProcessLeft(name);
    release();
    expect((await project.json("run")).judged).toBe(2);
    expect(await project.statuses()).toEqual(SMALL_STATUSES);
  },
);

test("--help and the handshake load no heavy module", async () => {
  const params = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const input = [{ method: "initialize", params }, { method: "tools/list" }]
    .map((call, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...call })}\n`)
    .join("");
  const loaded = (...args) =>
    execa(process.execPath, [COMMAND, ...args], {
      input,
      cwd: REPOSITORY,
      env: { NODE_DEBUG: "esm,module" },
      maxBuffer: 1 << 30,
    });
  const [help, handshake] = await Promise.all([loaded("--help"), loaded("mcp")]);
  expect(handshake.stdout.split("\n").map((line) => JSON.parse(line).id)).toEqual([0, 1]);
  for (const { stderr } of [help, handshake]) {
    const files = [...new Set(stderr.match(/(?<=dist\/bin\/)[\w-]+\.js/g))];
    // A bundled file marks where the code of each module starts.
    const bundled = files.map((name) => readFileSync(join(REPOSITORY, "dist/bin", name), "utf8"));
    const packages = new Set(
      [stderr, ...bundled].join().match(/(?<=node_modules\/)(@[\w-]+\/)?[\w-]+/g),
    );
    expect(packages).toContain("commander");
    for (const heavy of [
      "@photostructure/sqlite",
      "execa",
      "@google/genai",
      "fast-xml-parser",
      "badge-maker",
      "cli-progress",
    ])
      expect(packages).not.toContain(heavy);
  }
});
