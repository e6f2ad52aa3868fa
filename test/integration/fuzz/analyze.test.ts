import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";

const SOURCE = `
  """Queues."""
  import os.path as p
  from . import sibling
  open("imported", "w")

  class Queue(Base):
      """Holds jobs."""

      @staticmethod
      async def take(first, /, n: int = 1, *rest, wait=False, **other) -> list:
          """Takes some."""
          def _inner():
              return 1
          try:
              while n:
                  if wait:
                      raise TimeoutError(n)
          except OSError:
              yield [x for x in rest if x]
          match n:
              case 0 if wait:
                  return
`;

describe("analyze", () => {
  it("describes a module without importing it or writing anything", async () => {
    const project = new Project({ "queues.py": SOURCE });
    const result = await project.json("analyze", "queues.py");
    expect(readdirSync(project.root)).toEqual(["queues.py"]);
    expect(result).toMatchObject({
      docstring: "Queues.",
      imports: [{ code: "import os.path as p" }, { module: ".", names: ["sibling"], line: 3 }],
      classes: [{ name: "Queue", bases: ["Base"], methods: ["take"], docstring: "Holds jobs." }],
    });
    const [take, inner] = result.functions;
    expect(take).toMatchObject({
      qualifiedName: "Queue.take",
      kind: "staticmethod",
      isAsync: true,
      isGenerator: true,
      signature: "async def take(first, /, n: int=1, *rest, wait=False, **other) -> list",
      firstLine: 9,
      line: 10,
      endLine: 22,
    });
    expect(take.parameters.map((each) => each.default)).toEqual([null, "1", null, "False", null]);
    const flow = (points) => points.map(({ line, kind, code }) => `${line} ${kind} ${code}`.trim());
    expect(flow(take.branches)).toEqual(["16 if wait", "19 filter x", "21 case 0 if wait"]);
    expect(flow(take.loops)).toEqual(["15 while n", "19 comprehension x in rest"]);
    expect(flow(take.exceptionPaths)).toEqual(["17 raise TimeoutError(n)", "18 except OSError"]);
    expect(flow(take.returns)).toEqual(["19 yield [x for x in rest if x]", "22 return"]);
    expect(inner).toMatchObject({ qualifiedName: "Queue.take._inner", isNested: true });
  });

  it("reads a file in its declared encoding", async () => {
    const bytes = Buffer.from('# coding: latin-1\r\ndef f():\r\n    "café"\r\n', "latin1");
    const { stdout } = await new Project({ "old.py": bytes }).mutsieve("analyze", "old.py");
    expect(stdout).toContain("f (function, lines 2-3)\n  def f()\n  café");
  });

  it("gives every function and class exactly once over MCP's pages", async () => {
    const names = Array.from({ length: 90 }, (_, n) => `C${n}`);
    const source = names.map((name) => `class ${name}:\n    def m(self): ...\n`).join("");
    const { call } = await connect(new Project({ "big.py": source }));
    const pages = [];
    for (let offset = 0; offset !== undefined; offset = pages.at(-1).nextOffset)
      pages.push((await call("analyze_python_code", { file_path: "big.py", offset })).data);
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flatMap(({ classes }) => classes.map(({ name }) => name))).toEqual(names);
    expect(pages.flatMap(({ functions }) => functions.map((each) => each.className))).toEqual(
      names,
    );
  });
});
