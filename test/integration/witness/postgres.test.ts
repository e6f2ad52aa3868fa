import { expect, test } from "vitest";
import { usePostgres } from "../../support/postgres.js";
import { Project, python } from "../../support/project.js";

const server = usePostgres();

test("a row that only PostgreSQL holds is a witness, and the user's own rows stay", async () => {
  await server.reset("create table account (cents int)");
  const files = {
    "bank.py": `
      def values_of(cents):
          return [-cents]
    `,
    "test_bank.py": `
      import psycopg2, pytest
      from bank import values_of

      @pytest.fixture
      def db():
          connection = psycopg2.connect("")
          yield connection
          connection.close()

      def store(db, cents):
          db.cursor().execute("insert into account values (%s)", [*values_of(cents)])

      def test_store(db):
          store(db, 20)
    `,
  };
  const project = new Project(files, { python: python("postgres"), env: server.env });
  await project.json("run");
  const [{ witness }] = (await project.json("explain", "--all")).mutants;
  expect(witness.existingTest.shouldAssert).toContain("[row[0] for row in cursor] == [-20]");
  expect(await server.ask("select cents from account")).toEqual([]);
});
