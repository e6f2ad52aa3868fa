import { randomBytes } from "node:crypto";
import type { Client } from "pg";
import { differingKeys } from "../model/collections.js";
import { errorCode, errorMessage } from "../model/errors.js";
import { type Contents, contentsOf, copySettings, describe, quoted } from "./catalog.js";
import { addressOf, connect, type Target } from "./connection.js";

const PREFIX = "mutsieve_";
const LONGEST_NAME = 63;
/** Each worker holds up to four copies, which must not fill the server's disk. */
const MOST_BYTES = 2 ** 30;
/** From https://www.postgresql.org/docs/current/errcodes-appendix.html */
const CODES = { notPermitted: "42501", inUse: "55006" };

/** The tests' database cannot be copied. */
export class CopyError extends Error {
  constructor(
    problem: string,
    readonly fix: string,
  ) {
    super(problem);
  }
}

/** One PostgreSQL server, and the databases that this operation has made on it. */
export class Server {
  /** By name, the databases that held something before the tests. */
  readonly contents = new Map<string, Contents>();
  isLost = false;
  private readonly snapshots = new Map<string, Promise<string | undefined>>();
  private turn: Promise<unknown> = Promise.resolve();
  private made = 0;

  private constructor(
    readonly target: Target,
    private readonly home: string,
    /** While this session lasts, other runs leave the databases with its name alone. */
    private readonly keeper: Client,
    private readonly run: string,
    /** The same by whichever address the server is reached. */
    readonly id: string,
  ) {
    keeper.on("end", () => {
      this.isLost = true;
    });
  }

  /** `database` is one that the tests' role may enter, if it may not enter the usual one. */
  static async open(target: Target, database: string): Promise<Server> {
    const run = `${PREFIX}${randomBytes(4).toString("hex")}`;
    const enter = async (home: string) => {
      const settings = { application_name: run, statement_timeout: "0" };
      const { client } = await connect(target, home, settings);
      const { rows } = await client.query("select pg_postmaster_start_time()::text as id");
      return new Server(target, home, client, run, rows[0].id);
    };
    return enter("postgres").catch(() => enter(database));
  }

  /** It ends as the tests' own name does, since some check that for a suffix such as `_test`. */
  newName(database: string): string {
    const start = `${this.run}_${++this.made}_`;
    return start + database.replace(/\W/g, "_").slice(start.length - LONGEST_NAME);
  }

  private async withClient<T>(database: string, work: (client: Client) => Promise<T>): Promise<T> {
    const { client } = await connect(this.target, database, { statement_timeout: "0" });
    return work(client).finally(() => client.end());
  }

  /** A session takes one query at a time. */
  private withKeeper<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const working = this.turn.then(() => work(this.keeper));
    this.turn = working.catch(() => {});
    return working;
  }

  /** A copy of one of the user's databases that nothing connects to. Absent if there is none. */
  snapshot(database: string): Promise<string | undefined> {
    const snapshot =
      this.snapshots.get(database) ?? this.withKeeper((client) => this.copyLive(client, database));
    this.snapshots.set(database, snapshot);
    return snapshot;
  }

  private async copyLive(client: Client, database: string): Promise<string | undefined> {
    const found = await describe(client, database);
    if (!found || found.isTemplate) return found && database;
    const name = this.newName(database);
    const create = (from: string) =>
      client.query(`create database ${quoted(name)} ${found.owner} template ${from}`);
    const { rows } = await client.query("select pg_database_size($1) as bytes", [database]);
    if (Number(rows[0].bytes) > MOST_BYTES)
      throw new CopyError(
        `The database "${database}" is over 1 GB, too large to copy for each mutant.`,
        "Point the tests at a smaller one.",
      );
    const contents = await this.withClient(database, contentsOf);
    if (contents) this.contents.set(database, contents);
    // PostgreSQL copies a database only for its owner, and only while nobody else is in it.
    const isCopied =
      found.sessions === 0 &&
      (await create(quoted(database)).catch((error) => {
        if (![CODES.notPermitted, CODES.inUse].includes(errorCode(error) ?? "")) throw error;
      }));
    if (!isCopied) {
      await create(`template0 ${found.locale}`).catch((error) => {
        throw this.refusal(error, database);
      });
      if (contents) await this.dump(database, name);
    }
    await copySettings(client, database, name);
    return name;
  }

  private refusal(error: unknown, database: string): CopyError {
    const role = quoted(this.target.user);
    return new CopyError(
      `PostgreSQL at ${addressOf(this.target)} refuses to copy the database "${database}": ${errorMessage(error)}.`,
      errorCode(error) === CODES.notPermitted
        ? `As its administrator, run: ALTER ROLE ${role} CREATEDB;`
        : "Put that right.",
    );
  }

  private async dump(database: string, name: string): Promise<void> {
    const { execa } = await import("execa");
    const variables = Object.entries(this.target).map(([key, value]) => [
      `PG${key.toUpperCase()}`,
      String(value),
    ]);
    const inDatabase = (PGDATABASE: string) => ({
      env: { ...Object.fromEntries(variables), PGDATABASE },
      buffer: { stdout: false },
    });
    const dumping = execa(
      "pg_dump",
      ["-w", "--format=custom", "--compress=0"],
      inDatabase(database),
    );
    await dumping
      .pipe(
        "pg_restore",
        ["-w", "--no-owner", "--no-comments", "--exit-on-error", `--dbname=${name}`],
        inDatabase(name),
      )
      .catch((error) => {
        throw new CopyError(
          `Others are connected to the database "${database}" at ${addressOf(this.target)}, or it has another owner, so only pg_dump can copy it. That failed: ${error.stderr || error.originalMessage}`,
          "Close the other connections, such as a development server's, or put this server's version of pg_dump and pg_restore on the PATH.",
        );
      });
  }

  /** Does nothing if the tests have dropped the source. */
  clone(source: string, name: string): Promise<void> {
    return this.withClient(this.home, async (client) => {
      const found = await describe(client, source);
      if (!found) return;
      await client.query(
        `create database ${quoted(name)} ${found.owner} template ${quoted(source)}`,
      );
      await copySettings(client, source, name);
    });
  }

  /** The tables of one of the user's databases whose rows are others in its copy. */
  async changedTables(database: string, name: string): Promise<string[]> {
    const before = this.contents.get(database)?.tables;
    const after = before && (await this.withClient(name, contentsOf).catch(() => undefined));
    return differingKeys(before ?? {}, after?.tables ?? {});
  }

  /** One that cannot be dropped now is left to the next run. */
  async drop(name: string): Promise<void> {
    const sql = `drop database if exists ${quoted(name)} with (force)`;
    await this.withClient(this.home, (client) => client.query(sql)).catch(() => {});
  }

  /** Drops this run's databases, and those of runs that were killed. */
  async close(): Promise<void> {
    const sql = `select datname from pg_database, substring(datname from '^(${PREFIX}[0-9a-f]{8})_\\d+_') run
      where run = $1 or run not in (select coalesce(application_name, '') from pg_stat_activity)`;
    const left = await this.withKeeper((client) => client.query(sql, [this.run])).catch(() => {});
    await Promise.all(left?.rows.map(({ datname }) => this.drop(datname)) ?? []);
    await this.keeper.end();
  }
}
