import { chmodSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { afterAll, beforeAll } from "vitest";
import { REPOSITORY } from "./project.js";

export const POSTGRES_PROGRAMS = join(REPOSITORY, ".tools/bin/postgresql");
const PASSWORD = "it's secret";

export async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A private server on loopback, for the tests of one file. It asks for a password. */
export function usePostgres() {
  let folder = "";
  const run = async (program, ...args) => {
    // The server refuses to run as root.
    const id = async (flag) => Number((await execa("id", [flag, "postgres"])).stdout);
    const owner = process.getuid() === 0 ? { uid: await id("-u"), gid: await id("-g") } : {};
    return execa(realpathSync(join(POSTGRES_PROGRAMS, program)), args, { cwd: folder, ...owner });
  };
  const server = {
    port: 0,
    /** libpq's variables for the database `app`. */
    get env() {
      const login = { PGUSER: "postgres", PGPASSWORD: PASSWORD, PGDATABASE: "app" };
      return { PGHOST: "127.0.0.1", PGPORT: String(this.port), ...login };
    },
    async connect(database = "app") {
      const login = { user: "postgres", password: PASSWORD, database };
      const client = new pg.Client({ host: "127.0.0.1", port: this.port, ...login });
      await client.connect();
      return client;
    },
    async ask(sql, database = "app") {
      const client = await this.connect(database);
      const { rows = [] } = await client
        .query({ text: sql, rowMode: "array" })
        .finally(() => client.end());
      return rows.flat();
    },
    databases() {
      return this.ask(
        "select datname from pg_database where not datistemplate order by 1",
        "postgres",
      );
    },
    async reset(sql) {
      await this.ask("drop database if exists app with (force)", "postgres");
      await this.ask("create database app", "postgres");
      await this.ask(sql);
    },
  };
  beforeAll(async () => {
    folder = mkdtempSync("/tmp/postgres-");
    chmodSync(folder, 0o777);
    writeFileSync(join(folder, "password"), PASSWORD);
    server.port = await freePort();
    await run("initdb", "-N", "-A", "scram-sha-256", "--pwfile=password", "-U", "postgres", "data");
    const options = `-p ${server.port} -h 127.0.0.1 -k ${folder} -F`;
    await run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start");
  });
  afterAll(async () => {
    await run("pg_ctl", "-D", "data", "-m", "immediate", "stop");
    rmSync(folder, { recursive: true });
  });
  return server;
}
