import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { dedent, Project, python, REPOSITORY, scratchFolder } from "../../support/project.js";

test("the sandbox refuses writes elsewhere, sockets and processes, and lets threads and asyncio work", async () => {
  const folder = scratchFolder();
  const script = dedent(`
    import asyncio, json, socket, sqlite3, subprocess, sys
    from _mutsieve.isolation.sandbox import confine

    folder = sys.argv[1]
    server = socket.create_server(("127.0.0.1", 0))
    sandbox = confine(folder + "/inside", memory_bytes=1 << 28)
    attempts = {
        "write inside": lambda: open("note", "w").close(),
        "thread": lambda: asyncio.run(asyncio.to_thread(int)),
        "write outside": lambda: open(folder + "/note", "w"),
        "connect": lambda: socket.create_connection(server.getsockname()),
        "process": lambda: subprocess.run(["true"]),
    }
    if sandbox.holds_for_c_code:
        attempts["database"] = lambda: sqlite3.connect(folder + "/db").execute("create table t(a)")
        attempts["memory"] = lambda: bytearray(1 << 30)
    allowed = []
    for name, attempt in attempts.items():
        try:
            attempt()
            allowed.append(name)
        except (OSError, sqlite3.Error, MemoryError):
            pass
    print(json.dumps(allowed))
  `);
  const env = { PYTHONPATH: join(REPOSITORY, "python") };
  const { stdout } = await execa(python(), ["-B", "-c", script, folder], { env });
  expect(JSON.parse(stdout)).toEqual(["write inside", "thread"]);
  expect(existsSync(join(folder, "inside/note"))).toBe(true);
  expect(existsSync(join(folder, "db"))).toBe(false);
});

test("excluded code is not called, even through other code, and the search can be turned off", async () => {
  const project = new Project({
    "pyproject.toml": '[tool.mutsieve]\nwitness_exclude = ["bank.charge"]\n',
    "bank.py": `
      def charge(amount):
          return amount + 1

      def order(amount):
          return charge(amount) + 1
    `,
    "test_bank.py": "from bank import order\n\ndef test_order():\n    assert order(5)\n",
  });
  await project.json("run");
  const outcomes = async () => {
    const { mutants } = await project.json("explain", "--all");
    return new Set(mutants.map((each) => `${each.function}: ${each.witness.description}`));
  };
  project.write({ "pyproject.toml": "[tool.mutsieve]\nwitness_search = false\n" });
  expect(await outcomes()).toContain("order: Not searched: witness_search is off.");
  project.write({ "pyproject.toml": '[tool.mutsieve]\nwitness_exclude = ["bank.charge"]\n' });
  expect(await outcomes()).toEqual(
    new Set([
      "charge: Not searched: witness_exclude names this code.",
      "order: The search could not make a call that runs this line.",
    ]),
  );
});

test("a test that would break an existing one, or that rests on the order of a set, is not kept", async () => {
  const project = new Project({
    "pyproject.toml": "",
    "names.py": `
      KNOWN = []

      def register(name: str):
          KNOWN.append(name)
          return len(name) + 1

      def letters():
          return "-".join(set("abcdefgh"))
    `,
    "test_z.py": `
      import names

      def test_nothing_is_registered():
          assert names.KNOWN == []
    `,
  });
  await project.json("run");
  const { files, remaining } = await project.json("kill", "--all");
  const reasons = remaining.map(({ reason }) => reason).join("\n");
  expect(files).toEqual([]);
  expect(reasons).toContain("It makes test_z.py::test_nothing_is_registered fail.");
  expect(reasons).toContain("It is flaky");
});
