import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { COMMAND, Project } from "../../support/project.js";

const TARGET = `
  def target(own, other):
      return own if 1 < 2 else other
`;

function projectWith(body, env) {
  const test = [
    "import ctypes, os, socket, subprocess, tempfile",
    "from choice import target",
    "def test_it():",
  ];
  const text = [...test, ...body.map((line) => `    ${line}`)].join("\n");
  return new Project({ "choice.py": TARGET, "test_choice.py": text }, { env });
}

async function countingServer() {
  const heard = [];
  const server = createServer((socket) => socket.on("data", (data) => heard.push(String(data))));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { port: String(server.address().port), heard };
}

test("a mutant cannot aim a program or C code at a file outside the copy", async () => {
  const outside = new Project({ "a.txt": "", "b.txt": "", "c.txt": "" });
  const project = projectWith(
    [
      'aim = lambda name: target(tempfile.mkstemp()[1], os.environ["OUTSIDE"] + name)',
      'subprocess.run(["rm", aim("/a.txt")])',
      'os.system("rm " + aim("/b.txt"))',
      'ctypes.CDLL(None).unlink(aim("/c.txt").encode())',
    ],
    { OUTSIDE: outside.root },
  );
  await project.json("run");
  expect(readdirSync(outside.root)).toEqual(["a.txt", "b.txt", "c.txt"]);
});

test.each([
  [
    "a program (rm)",
    'subprocess.run(["rm", "-r", tempfile.mkdtemp(dir=os.environ["OUTSIDE"])], check=True)',
  ],
  ["C code", 'assert ctypes.CDLL(None).creat(os.environ["OUTSIDE"].encode() + b"/log", 0o600) > 0'],
])("%s that writes outside needs consent", async (culprit, line) => {
  const outside = new Project({ "keep.txt": "" });
  const project = projectWith([line, "assert target(1, 2) == 1"], { OUTSIDE: outside.root });
  const { exitCode, stderr } = await project.mutsieve("run", "--jobs", "1");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`passes only if ${culprit} may`)]);
  if (culprit !== "C code") expect(stderr).toContain(`disposable = ["${outside.root}"]`);
  await project.json("run", "--disposable", outside.root);
});

const SEND =
  'socket.create_connection(("127.0.0.1", int(target(*os.environ["PORTS"].split())))).send(b"hello")';

test("a server that the tests did not start needs consent, and a mutant reaches no other", async () => {
  const [used, other] = [await countingServer(), await countingServer()];
  const project = projectWith([SEND], { PORTS: `${used.port} ${other.port}` });
  const { exitCode, stderr } = await project.mutsieve("run");
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringContaining(`disposable = ["localhost:${used.port}"]`),
  ]);
  expect(used.heard).toEqual(["hello"]);

  const inTerminal = "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)";
  const command = [process.execPath, COMMAND, "run", "--python", project.python];
  const options = { cwd: project.root, env: project.env, input: "y\n" };
  const { stdout } = await execa(project.python, ["-c", inTerminal, ...command], options);
  expect(stdout).toContain(`May mutants change or delete what is in localhost:${used.port}?`);
  await project.json("rerun");
  const reasons = (await project.mutants()).map(({ statusReason }) => statusReason).join();
  expect([reasons, other.heard]).toEqual([expect.stringContaining("refused a connection"), []]);
});

test("a port where nothing listens, and a server that the tests start, need none", async () => {
  const project = projectWith([
    'assert socket.socket().connect_ex(("127.0.0.1", 1)) == 111',
    'server = socket.create_server(("127.0.0.1", 0))',
    "socket.create_connection(server.getsockname())",
    "assert target(1, 2) == 1",
  ]);
  expect((await project.json("run")).judged).toBeGreaterThan(0);
});

test("an entry that is neither a server nor a path is refused", async () => {
  const { exitCode, stderr } = await projectWith(["pass"]).mutsieve(
    "run",
    "--disposable",
    "redis://cache",
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("neither a server nor a path")]);
});
