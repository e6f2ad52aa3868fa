import { existsSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { gemini, play } from "../../support/gemini.js";
import { connect } from "../../support/mcp.js";
import { scratchFolder } from "../../support/project.js";
import { fuzzed, projectWith } from "./support.js";

const SOURCE = `
  import zlib

  def unlock(code: str):
      if zlib.crc32(code.encode()[:4]) == 0xa47083a4:
          return [][0]

  def scale(size: int, factor: float = 1.0):
      if size < 0:
          raise ValueError("negative")
      return size * factor
`;
const input = (args, rest = {}) => ({
  args,
  kwargs: [],
  description: "d",
  expected: "normal",
  ...rest,
});
const inputsFor = (name, ...inputs) => ({ functions: [{ name, inputs }] });

describe("fuzz with a key", () => {
  it("runs Gemini's inputs, shrinks their crashes and adds its opinion, in two requests", async () => {
    const marker = `${scratchFolder()}/evaluated`;
    const server = await gemini(
      play.rateLimited(),
      inputsFor(
        "unlock",
        input(["'open sesame'"]),
        input(["None"]),
        input([`open(${JSON.stringify(marker)}, 'w')`]),
        input(["'a'", "'one too many'"]),
      ),
      { crashes: [{ number: 1, cause: "The list is empty.", fix: "Return a value." }] },
    );
    const report = await fuzzed(
      projectWith({ "m.py": SOURCE }, server.env),
      "m.py",
      "--calls",
      "5",
    );
    expect(report.crashes).toMatchObject([
      {
        call: "m.unlock('open')",
        likelyCause: "The list is empty.",
        suggestedFix: "Return a value.",
      },
    ]);
    expect(report.doubts).toEqual([]);
    expect(report.functions[0]).toMatchObject({ modelInputs: 2, ignored: 1 });
    expect(existsSync(marker)).toBe(false);
    expect(server.requests[1].prompt).toMatch(/## unlock.*## scale.*Propose 10 /s);
    expect(server.requests[2].prompt).toContain("IndexError: list index out of range");
    expect(report.usage.requests).toBe(3);
  });

  it.each([
    ["blocked", [play.blockedPrompt()], "blocked the prompt"],
    ["malformed", ["no", "still no"], "could not be read"],
    ["out of quota", [play.dailyQuota()], "daily quota"],
    ["hanging", [play.hang()], "did not answer"],
  ])("still fuzzes when Gemini is %s, and exits 4", async (name, replies, problem) => {
    const server = await gemini(...replies);
    const patience = name === "hanging" ? { MUTSIEVE_GEMINI_TIMEOUT_SECONDS: "0.5" } : {};
    const project = projectWith({ "m.py": SOURCE }, { ...server.env, ...patience });
    const report = await fuzzed(project, "m.py", "-f", "scale", "--calls", "2");
    expect(report).toMatchObject({ exitCode: 4, functions: [{ status: "ok" }] });
    expect(report.modelProblem).toContain(problem);
  });

  it("sends nothing with -n 0", async () => {
    const server = await gemini();
    const project = projectWith({ "m.py": "def f(n: int):\n    1 / n\n" }, server.env);
    expect((await fuzzed(project, "m.py", "-n", "0", "--calls", "2")).exitCode).toBe(1);
    expect(server.requests).toEqual([]);
  });
});

describe("inputs", () => {
  it("gives ordinary, edge and refused values with no key", async () => {
    const project = projectWith({ "m.py": `raise SystemExit\n${SOURCE.replaceAll("\n  ", "\n")}` });
    const { inputs } = await project.json("inputs", "m.py", "-f", "scale", "-n", "40");
    const expected = Object.fromEntries(inputs.map((each) => [each.call, each.expected_behavior]));
    expect(inputs[0]).toMatchObject({ args: [3], kwargs: {}, expected_behavior: "normal" });
    expect(expected).toMatchObject({
      "scale(0)": "edge_case",
      "scale(-1)": "error",
      "scale('abc')": "error",
    });
    expect(inputs.map(({ kwargs }) => kwargs)).toContainEqual({
      factor: { python: "float('nan')" },
    });
  });

  it("reads back any literal that Gemini writes, and drops all else", async () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(fc.integer(), fc.boolean(), fc.constant(null), fc.string({ unit: "grapheme" })),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(fc.stringMatching(/^[a-z]{0,3}$/), tie("value"), { maxKeys: 3 }),
      ),
    }));
    const literals = [
      ...new Set(fc.sample(value, { seed: 5, numRuns: 80 }).map((v) => JSON.stringify(v))),
    ];
    const others = [
      "len('a')",
      "[x]",
      "(1 +",
      "'a' * 9",
      "...",
      "[".repeat(5000),
      "float('x')",
      "{[]: 1}",
    ];
    const proposals = [...others, ...literals].map((text) => input([text]));
    const server = await gemini(inputsFor("f", ...proposals));
    const project = projectWith({ "m.py": "def f(value): ...\n" }, server.env);
    const { inputs } = await project.json("inputs", "m.py", "-f", "f", "-n", "100");
    const proposed = inputs.filter(({ source }) => source === "gemini");
    expect(proposed.map(({ args }) => JSON.stringify(args[0]))).toEqual(literals);
  });

  it("takes a function, an indented method or a bare body over MCP", async () => {
    const { call } = await connect(projectWith({}));
    const first = async (function_code, function_signature) => {
      const { data } = await call("generate_test_inputs", { function_code, function_signature });
      expect(data.inputs).toHaveLength(5);
      return data.inputs[0].call;
    };
    expect(await first("def a(): ...\ndef b(s: Optional[str]): ...", "b(s)")).toBe("b('abc')");
    expect(await first("    def m(self, n: int, c: Cart):\n        pass")).toBe("m(3, <Cart>)");
    expect(await first("return r * r", "def area(r: float) -> float")).toBe("area(2.5)");
    expect(await call("generate_test_inputs", { function_code: "x = 1" })).toMatchObject({
      isError: true,
      text: expect.stringContaining("defines no function"),
    });
  });
});
