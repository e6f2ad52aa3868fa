import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { execa } from "execa";
import { expect, test } from "vitest";
import { mutatedSource, statusesOf } from "../../support/expected.js";
import { expectNoProcessLeft, uniqueName } from "../../support/processes.js";
import { Project } from "../../support/project.js";
import { SLOW_TEST, SMALL, SMALL_STATUSES } from "../../support/samples.js";

const SETTINGS =
  "[tool.mutsieve]\ntimeout_constant = 1\ntimeout_multiplier = 3\nmemory_limit_mb = 600\n";

test.each(["fast", "fresh"])(
  "%s survives mutants that misbehave, and leaves no process",
  async (runner) => {
    const name = uniqueName();
    const kinds = [
      "loop",
      "eat_memory",
      "flood",
      "read_stdin",
      "exit",
      "segfault",
      "leave_children",
    ];
    const project = new Project(
      {
        "pyproject.toml": SETTINGS,
        "switch.py": kinds.map((kind) => `def ${kind}():\n    return False\n`).join(""),
        "test_switch.py": `
        import ctypes, os, subprocess, sys
        import switch

        def test_loop():
            while switch.loop():
                pass

        def test_eat_memory():
            held = []
            while switch.eat_memory():
                held.append(bytes(50 << 20))

        def test_flood():
            if switch.flood():
                os.write(1, bytes(30 << 20))

        def test_read_stdin():
            if switch.read_stdin():
                assert os.read(0, 1)

        def test_exit():
            if switch.exit():
                os._exit(1)

        def test_segfault():
            if switch.segfault():
                ctypes.string_at(0)

        def test_leave_children():
            if switch.leave_children():
                for session in (True, False):
                    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=session)
      `,
      },
      { name },
    );
    await project.json("run", "--runner", runner);
    expect(Object.values(await project.statuses())).toEqual([
      "Timeout",
      "Killed",
      "Survived",
      "Killed",
      "Killed",
      "Killed",
      "Survived",
    ]);
    await expectNoProcessLeft(name);
  },
);

test("a mutant that waits for ever is ended with its child, and one that is only slow survives", async () => {
  const name = uniqueName();
  const project = new Project(
    {
      "pyproject.toml": SETTINGS,
      "switch.py": "def hangs():\n    return False\ndef pause():\n    return 0\n",
      "test_switch.py": `
        import subprocess, sys, time
        import switch

        def test_hang():
            if switch.hangs():
                subprocess.run([sys.executable, "-c", "import time; time.sleep(600)"])

        def test_pause():
            time.sleep(2 * switch.pause())
      `,
    },
    { name },
  );
  await project.json("run");
  expect(Object.values(await project.statuses())).toEqual(["Timeout", "Survived"]);
  await expectNoProcessLeft(name);
});

test("a deadlock ends a run whose time limit is far off", async () => {
  const project = new Project({
    "pyproject.toml": "[tool.mutsieve]\ntimeout_constant = 100000\n",
    "switch.py": "def locks():\n    return False\n",
    "test_switch.py":
      "import switch, threading\ndef test_lock():\n    if switch.locks():\n        threading.Event().wait()\n",
  });
  expect((await project.json("run")).counts).toMatchObject({ timeout: 1, total: 1 });
});

test("outside the copy, a mutant changes only what it made or what the tests wrote", async () => {
  const outside = new Project({ "keep.txt": "not the tests' file" });
  const logs = new Project({ log: "" });
  const project = new Project(
    {
      "jobs.py": `
        import os, shutil

        def discard(base, name):
            shutil.rmtree(os.path.join(base, name))

        def journal():
            return "log"
      `,
      "test_jobs.py": `
        import os, uuid
        import jobs

        BASE = os.environ["OUTSIDE"]

        def test_discard():
            name = uuid.uuid4().hex
            os.mkdir(os.path.join(BASE, name))
            jobs.discard(BASE, name)

        def test_journal():
            open(os.path.join(os.environ["LOGS"], jobs.journal()), "w").close()
      `,
    },
    { env: { OUTSIDE: outside.root, LOGS: logs.root } },
  );
  await project.json("run");
  const mutants = await project.mutants();
  const refused = mutants.filter(({ statusReason }) => statusReason?.includes("write guard"));
  expect(refused.map((mutant) => mutatedSource(mutant))).toEqual([
    expect.stringContaining("join(base, )"),
  ]);
  expect(mutants.filter((each) => each.function === "journal").map(({ status }) => status)).toEqual(
    ["Survived", "Survived"],
  );
  expect([readdirSync(outside.root), readdirSync(logs.root)]).toEqual([["keep.txt"], ["log"]]);
});

test("not even the unmutated tests can write to the real project", async () => {
  const project = new Project({
    ...SMALL,
    "test_write.py": 'import os\ndef test_write():\n    open(os.environ["TARGET"], "w")\n',
  });
  project.env = { TARGET: project.path("new.txt") };
  expect((await project.mutsieve("run")).stderr).toContain("write guard");
  expect(existsSync(project.path("new.txt"))).toBe(false);
});

/** A test that fails on the runs, counted from 1, for which a Python condition on `n` holds. */
function failingWhen(condition) {
  const project = new Project({
    ...SMALL,
    "test_slow.py": SLOW_TEST,
    "test_moody.py": `
      import os
      from shop import is_adult

      def test_moody():
          is_adult(30)
          with open(os.environ["COUNTER"], "ab") as counter:
              counter.write(b".")
              n = counter.tell()
          assert not (${condition})
    `,
  });
  project.write({ "../counter": "" });
  project.env = { COUNTER: project.path("../counter") };
  return project;
}

test.each([
  ["from the first run", "n % 2 == 1"],
  ["only once mutants are being judged", "n > 1 and n % 3 != 1"],
])("a test that is flaky %s is named and decides nothing", async (_, condition) => {
  const project = failingWhen(condition);
  expect((await project.json("run")).flakyTests).toEqual(["test_moody.py::test_moody"]);
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
  expect(await project.json("results")).toMatchObject({
    warnings: [expect.stringContaining("2 undetected")],
  });
  expect((await project.json("show", "is_adult__mutmut_1")).note).toContain("test_moody");
});

test("a suite that is red for a moment, as after damage to its data, kills nothing and loses no test", async () => {
  const project = failingWhen("2 <= n <= 4");
  expect((await project.json("run")).flakyTests).toEqual([]);
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});

test("a suite that goes red for good stops the run, and kills nothing", async () => {
  const project = failingWhen("n > 1");
  const { exitCode, stderr } = await project.mutsieve("run");
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("It passed when this run began")]);
  expect(
    statusesOf(await project.mutants(), { file: "shop.py", line: 6, from: ">=", to: ">" }),
  ).toEqual(["Pending"]);
});

async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return String(port);
}

const SHARING = {
  "a fixed port": 'with socket.create_server(("127.0.0.1", int(os.environ["PORT"]))):',
  "a shared database file":
    'with sqlite3.connect(os.environ["DATABASE"], timeout=0).execute("BEGIN EXCLUSIVE").connection:',
  "a port that the system picks": 'with socket.create_server(("127.0.0.1", 0)):',
};

test.each([
  ["a fixed port", true],
  ["a shared database file", false],
  ["a port that the system picks", false],
])("with %s the verdicts are true, and dropping to one job is %s", async (kind, drops) => {
  const project = new Project({
    ...SMALL,
    "test_shared.py": `
      import os, socket, sqlite3, time
      from shop import is_adult

      def test_shared(request):
          ${SHARING[kind]}
              time.sleep(0.1)
              assert is_adult(30)
    `,
  });
  project.env = { PORT: await freePort(), DATABASE: project.path("../shared.db") };
  const { exitCode, stderr } = await project.mutsieve("run", "--jobs", "2");
  expect([exitCode, stderr.includes("Using one job")], stderr).toEqual([0, drops]);
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});

test("a suite that fails in a fork gets a new process for each mutant", async () => {
  const project = new Project({
    ...SMALL,
    "conftest.py":
      "import os, pytest\nPID = os.getpid()\n@pytest.fixture(autouse=True)\ndef same_process():\n    assert os.getpid() == PID\n",
  });
  expect((await project.mutsieve("run")).stderr).toContain("test_add fails in a fork");
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});

test("a failing suite is shown in pytest's own words, with a command that repeats it", async () => {
  const project = new Project({
    ...SMALL,
    "conftest.py":
      'def pytest_sessionfinish(session):\n    print("a handle has leaked")\n    session.exitstatus = 1\n',
  });
  const { exitCode, stderr } = await project.mutsieve("run");
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("a handle has leaked")]);
  const [command] = /cd .* -m pytest.*/.exec(stderr);
  const repeated = await execa("sh", ["-c", command], { reject: false });
  expect([repeated.exitCode, repeated.stdout]).toEqual([1, expect.stringContaining("has leaked")]);
});
