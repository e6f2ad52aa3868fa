import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { gemini, play } from "../../support/gemini.js";
import { connect } from "../../support/mcp.js";
import { modelServer } from "../../support/model-server.js";
import { COMMAND, Project, python } from "../../support/project.js";

const specification = (...names) => ({
  name: "add",
  parameters: names.map((name) => ({ name, type: "float" })),
  returnType: "float",
  docstring: "The sum.",
});
const SPECIFICATION = specification("a", "b");
const body = (text) => ({ code: `def add(a, b):\n    ${text}\n` });
const CASES = [
  { inputs: { a: 1, b: 2 }, expected: 3 },
  { inputs: { b: 0, a: 5 }, expected: 5 },
];

/** Runs the command in a folder that holds only the cases. */
async function write(script, cases, ...flags) {
  const server = await gemini(...script);
  const text = Array.isArray(cases) ? JSON.stringify(cases) : cases;
  const folder = new Project(cases ? { "cases.json": text } : {});
  const args = ["write-function", "Add two numbers.", "--python", python("bare"), ...flags];
  const ended = await execa(
    process.execPath,
    [COMMAND, ...args, ...(cases ? ["--cases", "cases.json"] : [])],
    {
      cwd: folder.root,
      env: server.env,
      reject: false,
    },
  );
  return { ...ended, folder, prompts: server.requests.map(({ prompt }) => prompt) };
}

test("a wrong specification, syntax, signature and result are each sent back until the cases pass", async () => {
  const script = [
    specification("x", "y"),
    SPECIFICATION,
    body("return (a"),
    { code: "def add(x, y): return x + y" },
    body("return a - b"),
    { code: "```python\ndef add(a, b):\n    print('noise')\n    return a + b\n```" },
  ];
  const { stdout, exitCode, folder, prompts } = await write(script, CASES, "--json");
  expect(JSON.parse(stdout)).toMatchObject({
    status: "passed",
    specification: SPECIFICATION,
    code: "def add(a, b):\n    print('noise')\n    return a + b\n",
    cases: [{ inputs: "a=1, b=2", expected: "3", actual: "3", passed: true }, { passed: true }],
    repairs: 3,
  });
  expect(prompts[1]).toContain("must be exactly (a, b)");
  expect(prompts[3]).toMatch(/Add two numbers.*syntax error on line 2/s);
  expect(prompts[4]).toContain("are (x, y), and must be (a, b)");
  expect(prompts[5]).toContain("(a=1, b=2) must give 3, but gave -1");
  expect([exitCode, readdirSync(folder.root)]).toEqual([0, ["cases.json"]]);
});

test("code that hangs, exits or writes outside is contained, and the closest attempt is reported", async () => {
  const outside = new Project();
  const script = [
    SPECIFICATION,
    body("while True: pass"),
    body("return a"),
    body("import os; os._exit(3)"),
    body(`open(${JSON.stringify(outside.path("stray"))}, "w"); return a + b`),
  ];
  const { stdout, exitCode, folder, prompts } = await write(script, CASES, "-o", "add.py");
  expect(prompts[2]).toContain("ran past its time limit");
  expect(prompts[4]).toContain("ended the interpreter with code 3");
  expect(stdout).toMatch(
    /return a\n.*FAIL {2}add\(a=1, b=2\) must give 3, but gave 1\npass.*Failed, after 3 repairs/s,
  );
  expect([exitCode, readdirSync(folder.root), outside.snapshot()]).toEqual([1, ["cases.json"], {}]);
});

test("with no cases the code is marked untested, and is written only where asked", async () => {
  const { stdout, folder } = await write(
    [SPECIFICATION, body("return a + b")],
    undefined,
    "-o",
    "lib/add.py",
  );
  expect(stdout).toContain("Untested");
  expect(folder.read("lib/add.py")).toBe("def add(a, b):\n    return a + b\n");
});

test("an existing file is never the output", async () => {
  const { exitCode, prompts, stderr } = await write([], CASES, "-o", "cases.json");
  expect([exitCode, prompts, stderr]).toEqual([
    2,
    [],
    expect.stringContaining("overwrites nothing"),
  ]);
});

test("a cases file saved on Windows keeps large integers, floats and text exact", async () => {
  const text = `\ufeff[\r\n{"inputs": {"a": 100000000000000000000000001, "b": 1}, "expected": 100000000000000000000000002},\r\n{"inputs": {"a": 1.0, "b": 1}, "expected": 2},{"inputs": {"a": "é", "b": "😀"}, "expected": "é😀"}]`;
  const { stdout } = await write(
    [SPECIFICATION, body("return a + b")],
    Buffer.from(text, "utf16le"),
    "--json",
  );
  expect(JSON.parse(stdout).cases.map(({ actual, passed }) => passed && actual)).toEqual([
    "100000000000000000000000002",
    "2.0",
    "'é😀'",
  ]);
});

test.each([
  ["[{", "not JSON"],
  [[], "at least one"],
  [[{ inputs: { a: 1 } }], 'no "expected"'],
  [[{ inputs: { class: 1 }, expected: 1 }], "cannot be a Python parameter"],
  [
    [CASES[0], { inputs: { a: 1 }, expected: 1 }],
    "Case 2 has the inputs (a), but case 1 has (a, b)",
  ],
  [[CASES[0], { inputs: { b: 2, a: 1 }, expected: 4 }], "expect different results"],
])("the cases %j are refused before any request", async (cases, words) => {
  const { exitCode, stderr, prompts } = await write([], cases);
  expect([exitCode, stderr, prompts]).toEqual([2, expect.stringContaining(words), []]);
});

test("over MCP floats are exact unless a tolerance is given, and a spent quota keeps the last code", async () => {
  const code = { code: "async def add(a, b):\n    return {'sum': [a + b]}" };
  const server = await gemini(SPECIFICATION, code, play.dailyQuota(), SPECIFICATION, code);
  const { call, client } = await connect(new Project(), server.env);
  const input = {
    requirement: "Add.",
    test_cases: [{ inputs: { a: 0.1, b: 0.2 }, expected: { sum: [0.3] } }],
  };
  const exact = await call("create_python_function", input);
  expect(exact.data).toMatchObject({
    status: "failed",
    modelFailure: expect.stringContaining("daily quota"),
  });
  const close = await call("create_python_function", { ...input, tolerance: 1e-9 });
  expect(close.data.status).toBe("passed");
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === "create_python_function").description).toContain(
    "must come from a person",
  );
});

test("over MCP a case can expect an exception, and a large integer is exact or refused", async () => {
  const server = await modelServer(SPECIFICATION, body("return a + b"));
  const { call } = await connect(new Project(), server.env);
  const text = `[{"inputs": {"a": 9007199254740993, "b": 2}, "expected": 9007199254740995},
    {"inputs": {"a": 1, "b": null}, "raises": "TypeError"}]`;
  const create = (cases) => call("create_python_function", { requirement: "Add.", ...cases });
  expect(await create({ test_cases: JSON.parse(text) })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/above 2\*\*53.*test_cases_json/s),
  });
  expect((await create({ test_cases_json: text })).text).toMatch(
    /== 9007199254740995\npass .* raises TypeError.*Passed all 2/s,
  );
});
