import { existsSync } from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import type { FuzzResult } from "../../../src/operations/fuzz.js";
import type { Project } from "../../support/project.js";
import { scratchFolder } from "../../support/project.js";
import { byFunction, fuzzed, projectWith, runRegressionTests } from "./support.js";

const lineOf = (report, name) => report.functions.find((each) => each.name === name);

describe("fuzz on code that takes its process down", () => {
  const outside = `${scratchFolder()}/written`;
  let project: Project;
  let report: FuzzResult;

  beforeAll(async () => {
    project = projectWith({
      "rough.py": `
        import ctypes

        def segfault(n: int):
            if n == 0:
                ctypes.string_at(0)

        def hoard(n: int):
            return bytearray(1 << 40) if n < 0 else n

        def stubborn(flag: bool):
            while flag:
                try:
                    while True:
                        pass
                except BaseException:
                    pass

        def scribble(text: str):
            open(${JSON.stringify(outside)}, "w").close()

        def afterwards(n: int):
            return 1 // n
      `,
    });
    report = await fuzzed(project, "rough.py", "--calls", "6");
  });

  it("reports segfaults, memory blow-ups and hangs, and goes on", () => {
    expect(byFunction(report.crashes, ({ kind, call }) => `${kind} ${call}`)).toEqual({
      segfault: "signal rough.segfault(0)",
      hoard: "memory rough.hoard(-1)",
      stubborn: "hang rough.stubborn(True)",
      afterwards: "exception rough.afterwards(0)",
    });
    expect(report.crashes[0]).toMatchObject({ line: 5, code: "ctypes.string_at(0)" });
  });

  it("refuses a write outside the fork's folder, and calls the result inconclusive", () => {
    expect(existsSync(outside)).toBe(false);
    expect(lineOf(report, "scribble")).toMatchObject({ status: "inconclusive", returned: 0 });
    expect(lineOf(report, "scribble").note).toBe(`the sandbox refused a write to ${outside}`);
  });

  it("writes regression tests that fail without ending the test run", async () => {
    expect((await runRegressionTests(project, report.crashes)).stdout).toContain("4 failed in");
  });
});

describe("fuzz on a module in a package", () => {
  let project: Project;
  let report: FuzzResult;

  beforeAll(async () => {
    project = projectWith({
      "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
      "src/kinds/__init__.py": "",
      "src/kinds/shared.py": "def ratio(a, b):\n    return a / b\n",
      "src/kinds/calls.py": `
        import socket
        from dataclasses import dataclass
        from typing import overload
        from .shared import ratio

        @dataclass
        class Box:
            side: int

            @property
            def density(self):
                return 1 / self.side

            @density.setter
            def density(self, value: int):
                self.side = 1 // value

        async def stream(n: int):
            yield 1 / n

        def once(a: int):
            return ratio(1, a)

        def twice(a: int):
            return ratio(2, a)

        @overload
        def same(n: int) -> int: ...
        def same(n):
            return n

        def _private(items: list[int]):
            return items[0]

        def connects(link: socket.socket):
            return link.fileno()
      `,
    });
    report = await fuzzed(project, "src/kinds/calls.py", "--calls", "60");
  });

  it("reports each cause once, with a call that names the module in full", () => {
    expect(byFunction(report.crashes, ({ call }) => call)).toEqual({
      "Box.density": "subject = kinds.calls.Box(0)\nsubject.density",
      "Box.density (setter)": "subject = kinds.calls.Box(0)\nsubject.density = 0",
      stream: expect.stringContaining("drain(kinds.calls.stream(0))"),
      once: "kinds.calls.once(0)",
    });
    expect(report.crashes.at(-1)).toMatchObject({ file: "src/kinds/shared.py", alsoIn: ["twice"] });
  });

  it("fuzzes an overloaded function once, and says why it skipped another", () => {
    expect(report.functions.filter(({ name }) => name === "same")).toMatchObject([
      { status: "ok" },
    ]);
    expect(lineOf(report, "connects").note).toBe("no value can be made for `link: socket.socket`");
  });

  it("doubts a private function's crash, unless the function is named", async () => {
    expect(report.doubts).toMatchObject([{ function: "_private" }]);
    const named = await fuzzed(project, "src/kinds/calls.py", "-f", "_private", "--calls", "5");
    expect(named).toMatchObject({ exitCode: 1, crashes: [{ function: "_private" }] });
  });

  it("writes regression tests that each fail with the crash's own exception", async () => {
    const { stdout } = await runRegressionTests(project, report.crashes);
    expect(stdout).toContain("4 failed in");
    expect(stdout).not.toMatch(/NameError|ImportError|TypeError|AttributeError/);
  });
});
