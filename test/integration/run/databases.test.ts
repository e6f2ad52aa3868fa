import { readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { mutatedSource } from "../../support/expected.js";
import { POSTGRES_PROGRAMS, usePostgres } from "../../support/postgres.js";
import { Project, python } from "../../support/project.js";

const server = usePostgres();
const ROWS = "create table notes (id serial, size int); insert into notes (size) values (7), (8)";
const NOTES = `
  def removal(size):
      return f"delete from notes where size = {size} or {1 > 1}"

  def is_large(size):
      return size > 9
`;
/** Other mutants of `removal` delete every row. */
const SURVIVORS = ["{1 > 2}", "size >= 9", "size > 10"];

function projectWith(files, env = {}) {
  const PATH = [POSTGRES_PROGRAMS, process.env.PATH].join(delimiter);
  const options = { python: python("postgres"), env: { ...server.env, PATH, ...env } };
  return new Project({ "notes.py": NOTES, ...files }, options);
}

async function expectSurvivors(project, ...args) {
  const { exitCode, stderr } = await project.mutsieve("run", "notes.py", "--jobs", "2", ...args);
  expect(exitCode, stderr).toBe(0);
  const mutants = await project.mutants();
  const changes = mutants
    .filter(({ status }) => status !== "Killed")
    .map((each) => SURVIVORS.find((text) => mutatedSource(each).includes(text)) ?? each.id);
  expect(changes.sort()).toEqual(SURVIVORS.toSorted());
  expect(mutants.length).toBeGreaterThan(SURVIVORS.length);
  return stderr;
}

async function expectUntouched() {
  expect(await server.ask("select size from notes order by 1")).toEqual([7, 8]);
  expect(await server.ask("select last_value::int from notes_id_seq")).toEqual([2]);
  expect(await server.databases()).toEqual(["app", "postgres"]);
}

const testsWith = (connection) => `
  import asyncio, os, pytest
  from notes import is_large, removal

  @pytest.fixture(scope="session")
  def ask():
${connection.map((line) => `      ${line}`).join("\n")}
      ask("set application_name = 'kept'")
      return ask

  def test_leaves_a_row(ask):
      for _ in range(8):
          assert ask("select count(*) from notes") == 2
      assert ask("insert into notes (size) values (1) returning id") == 3

  def test_removal(ask):
      assert ask("insert into notes (size) values (5) returning id") == 4
      ask(removal(5))
      assert ask("select sum(size) from notes") == 16
      assert ask("show application_name") == "kept"

  def test_large(ask):
      assert not is_large(ask("select max(size) from notes"))
`;
const ASK = [
  "def ask(sql):",
  "    cursor = db.cursor()",
  "    cursor.execute(sql)",
  "    return cursor.description and cursor.fetchone()[0]",
];
const PSYCOPG = ["import psycopg", "db = psycopg.connect(autocommit=True)", ...ASK];
const CONNECTIONS = {
  "psycopg, with prepared statements": PSYCOPG,
  "psycopg2, in one transaction": ["import psycopg2", 'db = psycopg2.connect("")', ...ASK],
  asyncpg: [
    "import asyncpg",
    "run = asyncio.new_event_loop().run_until_complete",
    "db = run(asyncpg.connect())",
    "ask = lambda sql: run(db.fetchval(sql))",
  ],
};

test.each(Object.entries(CONNECTIONS))("each mutant has the right rows: %s", async (_, lines) => {
  await server.reset(ROWS);
  const stderr = await expectSurvivors(projectWith({ "test_notes.py": testsWith(lines) }));
  expect(stderr).not.toMatch(/one job|slower/);
  await expectUntouched();
});

test("a mutant that dies in the middle of an answer leaves the connection fit for the next", async () => {
  await server.reset(ROWS);
  const project = projectWith({
    "test_notes.py": `
      import os, psycopg, time
      from notes import is_large

      db = psycopg.connect(autocommit=True)

      def test_large():
          if is_large(9):
              db.pgconn.send_query(b"select generate_series(1, 300000)")
              time.sleep(0.5)
              os._exit(1)
          assert db.execute("select 1").fetchall() == [(1,)]
    `,
  });
  const { counts } = await project.json("run", "notes.is_large", "--jobs", "1");
  expect(counts).toMatchObject({ killed: 1, survived: 1 });
});

test("a database that others use is copied with its settings, and verdicts hold while its rows do", async () => {
  await server.reset(
    `create schema own; set search_path = own; ${ROWS}; alter database app set search_path = own`,
  );
  const [project, other] = [
    projectWith({ "test_notes.py": testsWith(PSYCOPG) }),
    await server.connect(),
  ];
  const { judged } = await project.json("run", "notes.is_large").finally(() => other.end());
  await expectUntouched();
  expect((await project.json("run", "notes.is_large")).judged).toBe(0);
  await server.ask(
    "update notes set size = 9 where size = 8; update notes set size = 6 where size = 7",
  );
  expect(await project.json("run", "notes.is_large")).toMatchObject({
    judged,
    counts: { survived: 1 },
  });
});

test("a role that may not create a database needs consent, and reset_command puts the rows back", async () => {
  const grant = "grant all on notes, notes_id_seq to plain";
  await server.reset(`${ROWS}; create role plain login password 'p'; ${grant}`);
  const reset =
    "delete from notes; insert into notes values (1, 7), (2, 8); select setval('notes_id_seq', 2)";
  const project = projectWith(
    { "test_notes.py": testsWith(PSYCOPG) },
    { PGUSER: "plain", PGPASSWORD: "p" },
  );
  const { exitCode, stderr } = await project.mutsieve("run");
  const line = `disposable = ["localhost:${server.port}"]`;
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('ALTER ROLE "plain" CREATEDB')]);
  expect(stderr).toContain(line);
  project.write({
    "pyproject.toml": `[tool.mutsieve]\n${line}\nreset_command = ["psql", "-c", "${reset}"]\n`,
  });
  await expectSurvivors(project);
  await expectUntouched();
});

test("the next run drops the copies that a killed one has left", async () => {
  await server.reset(ROWS);
  const project = projectWith({
    "test_notes.py":
      "import psycopg, time\ndef test_waits():\n    psycopg.connect()\n    time.sleep(200)\n",
  });
  const running = project.mutsieve("run");
  await vi.waitUntil(async () => (await server.databases()).length > 3, 60_000);
  running.kill("SIGKILL");
  await running;
  project.edit("test_notes.py", "200", "0");
  await project.json("run");
  await expectUntouched();
});

test("Django's test database is a worker's own, and one that the user has kept stays", async () => {
  await server.reset(ROWS);
  await server.ask("create database test_app template app", "postgres");
  const project = projectWith({
    "manage.py": `
      import os, sys
      from django.core.management import execute_from_command_line
      os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
      execute_from_command_line(sys.argv)
    `,
    "settings.py":
      'DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "app"}}\n',
    "test_notes.py": `
      from django.db import connection
      from django.test import TestCase
      from notes import is_large, removal

      def ask(sql):
          with connection.cursor() as cursor:
              cursor.execute(sql)
              return cursor.description and cursor.fetchone()[0]

      class Notes(TestCase):
          @classmethod
          def setUpTestData(cls):
              ask("create table notes (size int, at float default random()); insert into notes values (5), (8)")
              cls.at = ask("select max(at) from notes where size = 8")

          def test_large(self):
              self.assertFalse(is_large(8))

          def test_removal(self):
              ask(removal(5))
              self.assertEqual((ask("select count(*) from notes"), ask("select at from notes")), (1, self.at))
    `,
  });
  expect(await expectSurvivors(project)).not.toMatch(/one job|slower/);
  expect(await server.ask("select count(*)::int from notes", "test_app")).toEqual([2]);
  await server.ask("drop database test_app", "postgres");
  await expectUntouched();
});

test("tests that look for a database, make it and drop it find it as they left it", async () => {
  await server.reset(ROWS);
  const project = projectWith({
    "test_notes.py": `
      import psycopg

      def test_own_database():
          admin = psycopg.connect(dbname="postgres", autocommit=True)
          exists = lambda name: bool(admin.execute("select 1 from pg_database where datname = %s", [name]).fetchone())
          assert exists("app") and not exists("Scratch")
          admin.execute('CREATE DATABASE "Scratch" TEMPLATE app')
          admin.execute("drop database if exists app")
          assert exists("Scratch") and not exists("app")
          assert psycopg.connect(dbname="Scratch").execute("select count(*) from notes").fetchone() == (2,)
    `,
  });
  await project.json("run");
  await expectUntouched();
});

test.each([
  [
    "a program's connection",
    'subprocess.run(["psql", "-p", os.environ["PGPORT"], "-c", "select"], check=True)',
    "psql",
  ],
  [
    "a change to the whole server",
    'psycopg.connect().execute("create role reader")',
    "CREATE ROLE",
  ],
])("%s needs consent, except in CI", async (_, line, name) => {
  await server.reset(ROWS);
  const files = {
    "test_notes.py": `import os, psycopg, subprocess\ndef test_it():\n    ${line}\n`,
  };
  const { exitCode, stderr } = await projectWith(files).mutsieve("run");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(name)]);
  expect(stderr).toContain(`disposable = ["localhost:${server.port}"]`);
  await projectWith(files, { CI: "true" }).json("test");
});

test("a SQLite file outside the project is copied", async () => {
  const file = new Project().path("my notes.db");
  const script = `import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])`;
  await execa(python(), ["-c", script, file, ROWS.replace("serial", "integer primary key")]);
  const before = readFileSync(file);
  const connection = [
    "import sqlite3",
    'db = sqlite3.connect(os.environ["FILE"], isolation_level=None)',
    ...ASK,
  ];
  const tests = testsWith(connection).replace(/.*application_name.*/g, "");
  const stderr = await expectSurvivors(projectWith({ "test_notes.py": tests }, { FILE: file }));
  expect(stderr).not.toMatch(/one job|slower/);
  expect(readFileSync(file)).toEqual(before);
});

const CLEARING = {
  "notes.py": `
    DELETE = "delete from notes where "

    def clear(db, size=None):
        where = "1 = 1" if size is None else f"size = {size:d}"
        return db.execute(DELETE + where).rowcount
  `,
  "test_notes.py": `
    from notes import clear
    from place import db

    def test_clear():
        db.execute("insert into notes (size) values (5)")
        clear(db, 5)
  `,
};

test.each([
  ["psycopg", "psycopg.connect(autocommit=True)", []],
  ["sqlite3", 'sqlite3.connect("notes.db", isolation_level=None)', ["--in-place"]],
])(
  "kill writes no test that would change the user's rows: %s",
  async (module, connection, flags) => {
    await server.reset(ROWS);
    const project = projectWith({
      ...CLEARING,
      "place.py": `import ${module}\ndb = ${connection}\n`,
    });
    const ask = async (line) =>
      (
        await execa(project.python, ["-Bc", `from place import db; ${line}`], {
          cwd: project.root,
          env: project.env,
        })
      ).stdout;
    if (module === "sqlite3") await ask(`db.executescript("${ROWS}")`);
    await project.json("run", "notes.py");
    const { stdout } = await project.mutsieve("kill", "--all", ...flags);
    expect(stdout).toContain("It would change the rows of notes");
    expect((await project.pytest()).exitCode).toBe(0);
    expect(await ask('print(db.execute("select size from notes").fetchall())')).toBe(
      "[(7,), (8,)]",
    );
  },
);
