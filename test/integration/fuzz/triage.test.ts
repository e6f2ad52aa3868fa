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
        import ctypes, os, socket, subprocess, sys
        from time import sleep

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

        def leave(n: int):
            if n > 0:
                sys.exit(n)

        def vanish(flag: bool):
            if flag:
                os._exit(3)

        def chatter(text: str):
            print(text * 1000)
            os.write(2, b"{}\\n")

        def nap(seconds: int):
            sleep(abs(seconds))

        def scribble(text: str):
            open(${JSON.stringify(outside)}, "w").close()

        def listen():
            socket.create_server(("127.0.0.1", 0))

        def spawn():
            subprocess.run(["true"])

        near, far = socket.socketpair()

        def sends():
            near.sendall(b"x")

        def afterwards(n: int):
            return 1 // n
      `,
    });
    report = await fuzzed(project, "rough.py", "--calls", "12");
  });

  it("reports segfaults, memory blow-ups and hangs, and goes on", () => {
    expect(byFunction(report.crashes, ({ kind, call }) => `${kind} ${call}`)).toEqual({
      segfault: "signal rough.segfault(0)",
      hoard: "memory rough.hoard(-1)",
      stubborn: "hang rough.stubborn(True)",
      afterwards: "exception rough.afterwards(0)",
    });
    expect(report.crashes[0]).toMatchObject({ line: 6, code: "ctypes.string_at(0)" });
  });

  it("lists exits as doubts", () => {
    expect(byFunction(report.doubts, ({ kind }) => kind)).toEqual({
      leave: "exit",
      vanish: "exit",
    });
  });

  it("is not disturbed by output or sleeps", () => {
    for (const name of ["chatter", "nap"])
      expect(lineOf(report, name)).toMatchObject({ status: "ok", failed: 0, ignored: 0 });
  });

  it("refuses writes, sockets and processes, and calls the result inconclusive", () => {
    expect(existsSync(outside)).toBe(false);
    for (const name of ["scribble", "listen", "spawn", "sends"])
      expect(lineOf(report, name)).toMatchObject({ status: "inconclusive", returned: 0 });
    expect(lineOf(report, "scribble").note).toBe(`the sandbox refused a write to ${outside}`);
  });

  it("writes regression tests that fail without ending the test run", async () => {
    expect((await runRegressionTests(project, report.crashes)).stdout).toContain("4 failed in");
  });
});

describe("fuzz on every kind of function", () => {
  let project: Project;
  let report: FuzzResult;

  beforeAll(async () => {
    project = projectWith({
      "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
      "src/kinds/__init__.py": "",
      "src/kinds/shared.py": "def ratio(a, b):\n    return a / b\n",
      "src/kinds/calls.py": `
        from __future__ import annotations
        import abc, enum, socket
        from dataclasses import dataclass
        from typing import TYPE_CHECKING, Literal, TypedDict, overload
        from .shared import ratio

        class Row(TypedDict):
            width: int

        class Size(enum.Enum):
            SOME = 1
            NONE = 0

            def inverse(self):
                return 1 / self.value

        @dataclass
        class Box:
            side: int

            @property
            def density(self):
                return 1 / self.side

            @density.setter
            def density(self, value: int):
                self.side = 1 // value

            @classmethod
            def parse(cls, text: str):
                return cls(len(text[0]))

        class Shape(abc.ABC):
            @abc.abstractmethod
            def area(self): ...

            def share(self, parts: int):
                return self.area() / parts

        class Unit(Shape):
            def area(self):
                return 1

        async def fetch(n: int):
            return 1 / n

        def lazy(n: int):
            yield 1 / n

        async def stream(n: int):
            yield 1 / n

        def spread(first: int, /, *rest: int, scale: int = 1, **other):
            return first / scale

        def boxed(box: Box, row: Row, mode: Literal["fit", "fill"]):
            return box.side / row["width"] if mode == "fill" else 0

        def threshold(n: int):
            return [][0] if n == 48_213 else n

        def once(a: int):
            return ratio(1, a)

        def twice(a: int):
            return ratio(2, a)

        def invariant(n: int):
            half = n // 2
            assert half * 2 == n

        def documented_shape(spec):
            """
            >>> documented_shape("10x20")
            """
            if not spec.startswith("10x"):
                raise ValueError(spec)
            return spec.split("x")[1][0]

        def untyped(left, right):
            return left.upper() + right

        def greets(user):
            return user["name"].split()[0]

        def mystery(thing):
            return thing.frobnicate()

        def precondition(n: int):
            assert n > 0

        def documented(items: list[int]):
            """:raises LookupError: if there are none"""
            return items[0]

        @overload
        def same(n: int) -> int: ...
        def same(n):
            return n

        def converts(text: str):
            return int(text)

        def rounds(x: float):
            return round(x) if x == x else x

        def depth(n: int):
            return 0 if n <= 0 else depth(n - 1)

        def _private(items: list[int]):
            return items[0]

        if TYPE_CHECKING:
            import collections.abc as cabc
            from absent import Stranger

        def late(items: cabc.Sequence[int]):
            return items[0]

        def meets(stranger: Stranger):
            return stranger[0]

        def connects(link: socket.socket):
            return link.fileno()
      `,
    });
    report = await fuzzed(project, "src/kinds/calls.py", "--calls", "60");
  });

  it("finds the crashes of methods, properties, coroutines and generators", () => {
    expect(byFunction(report.crashes, ({ call }) => call.replaceAll("kinds.calls.", ""))).toEqual({
      "Size.inverse": "subject = Size.NONE\nsubject.inverse()",
      "Box.density": "subject = Box(0)\nsubject.density",
      "Box.density (setter)": "subject = Box(0)\nsubject.density = 0",
      "Box.parse": "Box.parse('')",
      "Shape.share": "subject = Unit()\nsubject.share(0)",
      fetch: "asyncio.run(fetch(0))",
      lazy: "list(itertools.islice(lazy(0), 100))",
      stream: expect.stringContaining("drain(stream(0))"),
      spread: "spread(0, scale=0)",
      boxed: "boxed(Box(0), {'width': 0}, 'fill')",
      threshold: "threshold(48213)",
      once: "once(0)",
      late: "late([])",
      greets: "greets({'name': ''})",
      invariant: "invariant(1)",
      documented_shape: "documented_shape('10x')",
    });
  });

  it("reports one cause once, though two functions reach it", () => {
    expect(report.crashes.filter(({ file }) => file === "src/kinds/shared.py")).toMatchObject([
      { function: "once", alsoIn: ["twice"], line: 2 },
    ]);
    expect(lineOf(report, "twice")).toMatchObject({ status: "crashed", crashes: 1 });
  });

  it("keeps failures that are often no bug apart, each with its reason", () => {
    expect(byFunction(report.doubts, ({ reason }) => reason)).toEqual({
      converts: "something that it calls refused the value",
      greets: "the dictionary given lacks a key",
      rounds: "it takes infinity or NaN",
      depth: "it takes a large number",
      _private: "it is private, so its callers may never pass this",
    });
  });

  it("says nothing of preconditions, documented errors or wrongly guessed types", () => {
    for (const name of ["untyped", "precondition", "documented", "same"])
      expect(lineOf(report, name)).toMatchObject({ status: "ok", failed: 0 });
    expect(report.functions.filter(({ name }) => name === "same")).toHaveLength(1);
  });

  it("says which functions it could not test, and why", () => {
    expect(lineOf(report, "mystery")).toMatchObject({
      status: "inconclusive",
      note: expect.stringContaining("add type hints"),
    });
    expect(lineOf(report, "meets").note).toBe("no value can be made for `stranger: Stranger`");
    expect(lineOf(report, "connects")).toMatchObject({
      status: "skipped",
      note: "no value can be made for `link: socket.socket`",
    });
  });

  it("takes a private function's crash seriously when it is named", async () => {
    const named = await fuzzed(project, "src/kinds/calls.py", "-f", "_private", "--calls", "5");
    expect(named).toMatchObject({ exitCode: 1, crashes: [{ function: "_private" }] });
  });

  it("writes regression tests that each fail with the crash's own exception", async () => {
    const { stdout } = await runRegressionTests(project, report.crashes);
    expect(stdout).toContain(`${report.crashes.length} failed in`);
    expect(stdout).not.toMatch(/NameError|ImportError|TypeError|AttributeError/);
  });
});
