import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { mutatedSource } from "../../support/expected.js";
import { Project, python, REPOSITORY, scratchFolder } from "../../support/project.js";
import { SMALL, SMALL_STATUSES } from "../../support/samples.js";

/** A project with an empty .venv of its own, which mutsieve has to find. */
async function withVenv(files) {
  const project = new Project(files, { python: null });
  await execa(python("bare"), ["-m", "venv", "--without-pip", project.path(".venv")]);
  const [version] = readdirSync(project.path(".venv/lib"));
  return { project, site: `.venv/lib/${version}/site-packages` };
}

const IN_CHILD = `
  import subprocess
  import sys


  def test_add_in_a_child():
      code = "import shop; assert shop.add(2, 3) == 5"
      subprocess.run([sys.executable, "-c", code], env={}, cwd="/", check=True)
`;
const ADD = "def add(a, b):\n    return a + b\n";

test("an environment with no pip, pytest or mutmut works, and is left as it was", async () => {
  const { project } = await withVenv(SMALL);
  const before = project.snapshot();
  await project.json("run");
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
  expect(project.snapshot()).toEqual(before);
});

test("an editable install resolves to the copy in a child process, and a new package outdates verdicts", async () => {
  const { project, site } = await withVenv({ "code/shop.py": ADD, "test_shop.py": IN_CHILD });
  project.write({ [`${site}/shop.pth`]: project.path("code") });
  expect((await project.json("run")).score).toBe(100);
  project.write({ [`${site}/extra-1.0.dist-info/METADATA`]: "Name: extra" });
  expect((await project.json("run")).judged).toBe(1);
});

test("an editable install's import hook resolves to the copy", async () => {
  const { project, site } = await withVenv({ "code/__init__.py": ADD, "test_shop.py": IN_CHILD });
  project.write({
    [`${site}/shop.pth`]: "import _editable_shop",
    [`${site}/_editable_shop.py`]: `
      import sys
      from importlib.util import spec_from_file_location


      class Finder:
          @classmethod
          def find_spec(cls, name, path=None, target=None):
              if name == "shop":
                  return spec_from_file_location(name, ${JSON.stringify(project.path("code/__init__.py"))})


      sys.meta_path.append(Finder)
    `,
  });
  expect((await project.json("run")).score).toBe(100);
});

test("a regular install is shadowed by the copy", async () => {
  const { project, site } = await withVenv({
    "src/shop/__init__.py": ADD,
    "test_shop.py": IN_CHILD,
  });
  project.write({ [`${site}/shop/__init__.py`]: ADD });
  expect((await project.json("run")).score).toBe(100);
});

test("tests that import the real project by its path are refused, not scored", async () => {
  const project = new Project(SMALL);
  project.write({
    "conftest.py": `import sys\nsys.path.insert(0, ${JSON.stringify(project.root)})\nimport shop\n`,
  });
  const { exitCode, stderr } = await project.mutsieve("run");
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringContaining("not from mutsieve's working copy"),
  ]);
});

test.each([
  ["a lone test.py", { "shop.py": SMALL["shop.py"], "test.py": SMALL["test_shop.py"] }],
  [
    "doctests that pytest was not told of",
    {
      "shop.py": SMALL["shop.py"].replace(
        "def add",
        '""">>> add(2, 3), is_adult(40)\n    (5, True)\n    >>> pass\n    """\n    def add',
      ),
    },
  ],
  [
    "tooling beside the code",
    {
      ...SMALL,
      "setup.py": ADD,
      "docs/conf.py": ADD,
      "tests/helpers.py": ADD,
      "examples/use.py": ADD,
      "env/pyvenv.cfg": "",
      "env/lib/x.py": ADD,
    },
  ],
])("with %s, only the code is mutated and its tests are found", async (_, files) => {
  const project = new Project(files);
  await project.json("run");
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});

test("odd paths, a C locale and odd source text give exact patches", async () => {
  const source =
    'def größe(a, b):\r\n\tmark = """😀"""; return a + b\r\n\f\r\ndef pick(x):\r\n\tmatch x:\r\n\t\tcase []: return x\r\n\t\tcase _: return x';
  const project = new Project(
    {
      "-a [b]*/ünï.py": source,
      "conftest.py": "import sys\nsys.path.insert(0, '-a [b]*')\n",
      "test_it.py": "from ünï import größe\ndef test_it():\n    assert größe(2, 3) == 5\n",
    },
    { name: `-my "café" it's [1]*`, env: { LC_ALL: "C", LANG: "C" } },
  );
  const link = join(scratchFolder(), "link");
  symlinkSync(project.root, link);
  symlinkSync("nowhere", project.path("dangling"));
  symlinkSync(".", project.path("loop"));
  project.root = link;
  await project.json("run");
  const mutants = await project.mutants();
  const killed = mutants.filter(({ status }) => status === "Killed").map(mutatedSource);
  expect(killed).toEqual([source.replace("a + b", "a - b")]);
  expect(mutants.map(mutatedSource)).toContain(source.replace("\r\n\t\tcase _: return x", ""));
});

test("large data and node_modules are not copied for each worker, unless a test writes to them", async () => {
  const project = new Project({
    ...SMALL,
    "node_modules/left-pad/index.js": "",
    "test_data.py": `
      import os


      def test_data():
          assert os.path.islink("node_modules") and os.path.islink("read.bin")
          assert os.path.getsize("read.bin") == 17 << 20
          with open("written.bin", "ab") as file:
              file.write(b"x")
          assert os.path.getsize("written.bin") == (17 << 20) + 1
    `,
  });
  for (const name of ["read.bin", "written.bin"])
    writeFileSync(project.path(name), Buffer.alloc(17 << 20));
  await project.json("run", "--jobs", "2");
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});

test("a failed install names its cause and leaves nothing; two installs at once both succeed", async () => {
  const cache = scratchFolder();
  const offline = {
    MUTSIEVE_CACHE_DIR: cache,
    PIP_NO_INDEX: "1",
    PIP_FIND_LINKS: cache,
    UV_OFFLINE: "1",
    UV_NO_CACHE: "1",
  };
  const failed = await new Project(SMALL, { python: python("bare"), env: offline }).mutsieve(
    "test",
  );
  expect([failed.exitCode, failed.stderr]).toEqual([
    2,
    expect.stringContaining("Could not install pytest"),
  ]);
  expect(readdirSync(join(cache, "tools"))).toEqual([]);

  const withUv = `${join(REPOSITORY, ".tools/lint/bin")}:${process.env.PATH}`;
  const projects = [process.env.PATH, withUv].map(
    (PATH) =>
      new Project(SMALL, { python: python("bare"), env: { MUTSIEVE_CACHE_DIR: cache, PATH } }),
  );
  const runs = await Promise.all(projects.map((project) => project.mutsieve("test")));
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  expect(runs[0].stderr).toContain("Installing pytest");
  expect(readdirSync(join(cache, "tools"))).toHaveLength(1);
});

test("a monorepo whose test files share a name works with no settings", async () => {
  const part = (name) => ({
    [`${name}/pyproject.toml`]: "",
    [`${name}/src/${name}.py`]: ADD,
    [`${name}/tests/test_add.py`]: `from ${name} import add\ndef test_add():\n    assert add(2, 3) == 5\n`,
  });
  expect(
    (await new Project({ ...part("north"), ...part("south") }).json("run")).counts,
  ).toMatchObject({ total: 2, killed: 2 });
});

test("a Django project that knows only its own test runner works", async () => {
  const project = Project.fromFixture("hazards/django-sqlite", { python: python("plugins") });
  project.write({
    "pytest.ini": null,
    "shelf/test_models.py": null,
    "manage.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")\n',
    "shelf/tests.py": `
      from django.test import TestCase
      from shelf.models import Book

      class Books(TestCase):
          def test_saved(self):
              Book.objects.create(copies=3)
              assert Book.objects.get().has(3)
    `,
  });
  expect((await project.json("run", "Book.has")).score).toBe(100);
});

test("with PYTHONDONTWRITEBYTECODE, bytecode is cached in the copy and nowhere else", async () => {
  const outside = new Project({ "neighbour.py": "" });
  const project = new Project(
    {
      "adding.py": ADD,
      "test_adding.py": `
        import os
        import adding, neighbour

        def test_add():
            assert os.listdir("__pycache__")
            assert adding.add(2, 3) == 5
      `,
    },
    { env: { PYTHONDONTWRITEBYTECODE: "1", PYTHONPATH: outside.root } },
  );
  expect(await project.json("run")).toMatchObject({ score: 100, guarded: 0 });
  expect(readdirSync(outside.root)).toEqual(["neighbour.py"]);
});

test("a Python that cannot fork gets a new process for each mutant", async () => {
  const { project, site } = await withVenv(SMALL);
  project.write({ [`${site}/no_fork.pth`]: "import os; vars(os).pop('fork', None)\n" });
  await project.json("run");
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
});
