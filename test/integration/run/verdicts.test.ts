// Shapes of project on which a shortcut gives a wrong verdict. Plain pytest checks every mutant.
import { symlinkSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { expectPlainVerdicts } from "../../support/plain-pytest.js";
import { Project, python } from "../../support/project.js";
import { SLOW_TEST } from "../../support/samples.js";

const ADD = { "calc.py": "def add(a, b):\n    return a + b\n" };
const SCALE = "import decimal\n\n\ndef scale(x):\n    return x * decimal.getcontext().Emax\n";
const settings = (text) => ({ "pyproject.toml": `[tool.pytest.ini_options]\n${text}\n` });

/** The first test sets a library's state, which the last one reads through the mutant. */
const afterSetting = (emax) => ({
  "calc.py": SCALE,
  "test_a.py": `import decimal\ndef test_set():\n    decimal.getcontext().Emax = ${emax}\n`,
  "test_b.py": SLOW_TEST,
  "test_c.py": `import calc\ndef test_scale():\n    assert calc.scale(4) == 4 * ${emax}\n`,
});

test.each([
  ["state that an earlier test sets hides the mutant", afterSetting(1), ["Survived"]],
  ["state that an earlier test sets exposes the mutant", afterSetting(2), ["Killed"]],
  [
    "the mutant leaves state in C for a test that never runs it",
    {
      "calc.py": "import csv\n\n\ndef widen(n):\n    csv.field_size_limit(n + n)\n",
      "test_a.py": "import calc\ndef test_widen():\n    calc.widen(50)\n",
      "test_b.py": SLOW_TEST,
      "test_c.py": "import csv\ndef test_limit():\n    assert csv.field_size_limit() == 100\n",
    },
    ["Killed", "Killed"],
  ],
  [
    "the mutant both writes and reads state in C, in tests that lie apart",
    {
      "calc.py": "def key(n):\n    return n + n\n",
      "test_a.py": "import calc, csv\ndef test_write():\n    csv.field_size_limit(calc.key(9))\n",
      "test_b.py": SLOW_TEST,
      "test_c.py":
        "import calc, csv\ndef test_read():\n    assert csv.field_size_limit() == calc.key(9)\n",
    },
    ["Survived"],
  ],
  [
    "the mutant makes a file skip itself",
    {
      "calc.py": "def is_on():\n    return True\n",
      "test_a.py": "def test_other():\n    pass\n",
      "test_b.py":
        'import calc, pytest\nif not calc.is_on():\n    pytest.skip("off", allow_module_level=True)\ndef test_on():\n    assert calc.is_on()\n',
    },
    ["Survived"],
  ],
  [
    "a hook forgives a failure",
    {
      ...ADD,
      "conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n",
      "test_calc.py": "import calc\ndef test_add():\n    assert calc.add(2, 3) == 5\n",
    },
    ["Survived"],
  ],
  [
    "the project has an option that starts like one of pytest's",
    {
      ...ADD,
      ...settings('addopts = "--sweep --dist-check"'),
      "conftest.py":
        'def pytest_addoption(parser):\n    for name in ("--sweep", "--dist-check"):\n        parser.addoption(name, action="store_true")\n',
      "test_calc.py":
        'import calc\ndef test_add(pytestconfig):\n    assert calc.add(2, 3) == 5 or not pytestconfig.getoption("--sweep")\n',
    },
    ["Killed"],
  ],
  [
    "a test depends on where the temporary folder is",
    {
      ...ADD,
      "test_calc.py":
        'import calc, tempfile\ndef test_add():\n    assert calc.add(2, 3) == 5 and not tempfile.gettempdir().startswith("/dev")\n',
    },
    ["Killed"],
  ],
  [
    "a script is loaded by its path",
    {
      "hooks/add-up.py": ADD["calc.py"].concat("\n\nFIVE = add(2, 3)\n"),
      "test_hook.py":
        'from importlib.util import *\nspec = spec_from_file_location("hook", "hooks/add-up.py")\nhook = module_from_spec(spec)\nspec.loader.exec_module(hook)\ndef test_five():\n    assert hook.FIVE == 5\n',
    },
    ["Killed"],
  ],
  [
    "a tool caches what it compiled beside Python's bytecode",
    {
      ...ADD,
      "test_calc.py":
        'import calc, pathlib\ndef test_add():\n    cache = pathlib.Path("__pycache__/add.result")\n    cache.parent.mkdir(exist_ok=True)\n    if not cache.exists():\n        cache.write_text(str(calc.add(2, 3)))\n    assert cache.read_text() == "5"\n',
    },
    ["Killed"],
  ],
  [
    "a fork crashes where a new process would not, as a look-up of proxies does on macOS",
    {
      "calc.py": "def is_remote(n):\n    return n > 1\n",
      "conftest.py":
        'import os\nos.register_at_fork(after_in_child=lambda: os.environ.update(IS_FORK="1"))\n',
      "test_calc.py":
        'import calc, os\ndef test_local():\n    if calc.is_remote(1) and "IS_FORK" in os.environ:\n        os.abort()\n',
    },
    ["Survived", "Survived"],
  ],
])("%s", async (_, files, statuses) => {
  const project = new Project(files, { python: python("pytest") });
  const { exitCode, stderr } = await project.mutsieve("run", "--jobs", "1");
  expect([exitCode, stderr]).toEqual([0, expect.not.stringContaining("slower")]);
  expect((await expectPlainVerdicts(project)).map(({ status }) => status)).toEqual(statuses);
});

test("a run that fails only as it ends is a kill, and says so", async () => {
  const project = new Project({
    ...settings("max_warnings = 0"),
    "calc.py":
      "import warnings\n\n\ndef check(n):\n    if n > 5:\n        warnings.warn('big')  # pragma: no mutate\n",
    "test_calc.py": "import calc\ndef test_check():\n    calc.check(5)\n",
  });
  await project.json("run");
  await expectPlainVerdicts(project);
  expect(await project.json("show", "check__mutmut_1")).toMatchObject({
    status: "killed",
    ending: "session",
    method: "whole suite",
  });
});

test("a test that reads the source gets what an earlier test leaves for it", async () => {
  const project = new Project({
    ...ADD,
    "test_calc.py": `
      import calc, pathlib
      names = []

      def test_name():
          names.append("add")

      def test_zero():
          assert calc.add(1, 0) == 1

      def test_source():
          assert names[0] in pathlib.Path(calc.__file__).read_text()
    `,
  });
  await project.json("run");
  expect(await project.json("show", "add__mutmut_1")).toMatchObject({
    status: "survived",
    method: "whole suite",
  });
});

test("a run that fails as pytest starts is a kill by an import error", async () => {
  const project = new Project({
    ...settings('addopts = "-p plugin"'),
    "plugin.py": "import calc\nassert calc.one() == 1\n",
    "calc.py": "def one():\n    return 1\n",
    "test_calc.py": "def test_nothing():\n    pass\n",
  });
  await project.json("run", "calc.py");
  expect(await project.json("show", "one__mutmut_1")).toMatchObject({
    status: "killed",
    ending: "collection",
  });
});

test("plugins stay loaded, warnings may be errors, and no worker poses as xdist's", async () => {
  const names = ["a", "b", "c", "d"];
  const project = new Project(
    {
      ...settings(
        'addopts = "-p no:asyncio -n 2 --cov=. --cov-fail-under=100"\nrequired_plugins = ["pytest-randomly"]\nfilterwarnings = ["error"]',
      ),
      "calc.py": `${names.map((name) => `def ${name}(x):\n    return x + x\n`).join("")}def unused():\n    pass\n`,
      "test_calc.py": `
        import os, calc, pytest

        @pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="serial only")
        def test_all(worker_id):
            assert (calc.a(1), calc.b(1), calc.c(1), calc.d(1), worker_id) == (2, 2, 2, 2, "master")
      `,
    },
    { python: python("plugins") },
  );
  expect((await project.json("run", "--jobs", "2")).counts).toMatchObject({ killed: 4, total: 4 });
});

test("a linter that a test starts kills by reading, and the verdict says so", async () => {
  const project = new Project(
    {
      "calc.py":
        "def run(n):\n    double = n + n\n    print(double)\n\n\ndef unrun(n):\n    m = n\n    return abs(m)\n",
      "test_calc.py": "import calc\n\n\ndef test_run():\n    calc.run(1)\n",
      "test_style.py":
        'import os, subprocess\ndef test_lint():\n    subprocess.run([os.environ["RUFF"], "check", "--no-cache", "--select", "F841", "calc.py"], check=True)\n',
    },
    { env: { RUFF: python("lint").replace(/python$/, "ruff") } },
  );
  await project.json("run");
  const killed = (await expectPlainVerdicts(project)).filter(({ status }) => status === "Killed");
  expect(killed.map(({ function: name, statusReason }) => [name, statusReason])).toEqual([
    ["run", expect.stringContaining("reads the source")],
    ["unrun", expect.stringContaining("reads the source")],
  ]);
});

test("a member of a uv workspace sees the settings, files and repository above it", async () => {
  const workspace = new Project({
    "pyproject.toml":
      '[tool.uv.workspace]\nmembers = ["packages/*"]\n\n[tool.pytest.ini_options]\npython_functions = ["check_*"]\n',
    "shared/addend.txt": "3",
    "packages/calc/pyproject.toml": "",
    "packages/calc/calc.py": ADD["calc.py"],
    "packages/calc/test_calc.py": `
      import os, pathlib, subprocess, calc

      def git(*words):
          return subprocess.check_output(["git", *words], text=True).strip()

      def check_add():
          addend = int((pathlib.Path(__file__).parents[2] / "shared/addend.txt").read_text())
          assert calc.add(2, addend) == 2 + addend

      def check_surroundings():
          assert os.readlink("gone") == "nowhere"
          assert git("describe", "--tags") == "v1" and "calc.py" in git("ls-files")
          git("tag", "made-by-a-test")
    `,
  });
  const git = (...words) =>
    execa("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...words], {
      cwd: workspace.root,
    });
  for (const words of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
    ["tag", "v1"],
  ])
    await git(...words);
  symlinkSync(python("pytest").replace("/bin/python", ""), workspace.path(".venv"));
  symlinkSync("nowhere", workspace.path("packages/calc/gone"));
  const member = new Project({}, { python: null, env: { GIT_DIR: workspace.path(".git") } });
  member.root = workspace.path("packages/calc");

  expect((await member.json("doctor")).checks[1].detail).toContain("uv workspace");
  expect((await member.json("run")).score).toBe(100);
  expect((await member.json("show", "add")).killedBy).toBe("test_calc.py::check_add");
  expect((await git("tag")).stdout).toBe("v1");
  workspace.write({ "shared/addend.txt": "0" });
  expect((await member.json("run")).score).toBe(0);
});

test("a test that notices a mutant only in its own place is left to the whole suite, as the log shows", async () => {
  const project = new Project({
    "calc.py": "def key(n):\n    return n + n\n",
    "tests/data/.DS_Store": "sample",
    "test_calc.py": `
      import calc, pathlib, time
      seen = {}

      def test_register():
          seen["new"] = calc.key(9)

      def test_activate():
          time.sleep(0.06)
          seen[pathlib.Path("tests/data/.DS_Store").read_text()] = seen.pop("new")

      def test_log_in():
          assert seen["sample"] == calc.key(9)
    `,
  });
  const { profile } = await project.json("run", "--profile");
  expect(profile.slowestTests[0].name).toBe("test_calc.py::test_activate");
  expect(profile.slowestMutants).toMatchObject([{ name: "calc.x_key__mutmut_1" }]);
  expect(await project.json("show", "key__mutmut_1")).toMatchObject({
    status: "survived",
    log: [
      expect.stringMatching(/^Its covering tests \(2\), .* failed at .*test_log_in \(KeyError\)/),
      "That run fails with no mutant too",
      expect.stringMatching(/^The whole suite, from .*test_register: passed/),
    ],
  });
});

test("a static mutant is killed only by a test that also fails when it is there from the import on", async () => {
  const project = new Project({
    "shop/__init__.py": "",
    "shop/keys.py": "def key(n):\n    return n + 1\n\n\ndef size(n):\n    return n - 1\n",
    "shop/table.py": "from .keys import key, size\nTABLE = {key(3): size(3)}\nSTATE = []\n",
    "shop/unused.py": "",
    "test_a.py": `
      import time, shop.table, shop.unused
      def test_slow():
          time.sleep(0.2)
      def test_state():
          shop.table.STATE.append(1)
    `,
    "test_b.py": `
      from shop import keys, table
      def test_key():
          assert keys.key(3) in table.TABLE
      def test_size():
          assert table.STATE and keys.size(3) == 2
    `,
  });
  await project.json("run", "--jobs", "1");
  expect(await project.json("show", "key__mutmut_1")).toMatchObject({ status: "survived" });
  expect(await project.json("show", "size__mutmut_1")).toMatchObject({
    status: "killed",
    killedBy: "test_b.py::test_size",
  });
  await expectPlainVerdicts(project);
});

test.each(["pytest", "newer"])("a test's mocks of os see only its own calls (%s)", async (name) => {
  const project = new Project(
    {
      "sizes.py": "import os\n\n\ndef size(path):\n    return os.stat(path).st_size + 1\n",
      "test_sizes.py": `
        import os
        from unittest import mock
        from sizes import size

        def test_size():
            spies = dict.fromkeys(["access", "getcwd", "getpid", "lstat", "readlink"], mock.DEFAULT)
            with mock.patch.multiple(os, **spies) as mocks:
                with open("made.txt", "w") as file:
                    file.write("ab")
                assert size("made.txt") == 3
            assert [name for name, spy in mocks.items() if spy.called] == []
      `,
    },
    { python: python(name) },
  );
  const { counts } = await project.json("run");
  expect(counts).toMatchObject({ total: 3, killed: 3 });
  expect((await project.json("show", "size__mutmut_2")).method).toBe("selected tests");
});
