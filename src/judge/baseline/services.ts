// Stops a run whose mutants could change something that is not mutsieve's own.
import { dirname } from "node:path";
import { z } from "zod";
import { unique } from "../../model/collections.js";
import { NotDisposableError } from "../../model/errors.js";
import { listed, quotedTail } from "../../model/wording.js";
import { isFolder } from "../../system/files.js";
import { isListening } from "../../system/network.js";
import { details } from "../../workspace/working-copy.js";
import type { Pool } from "../execute/pool.js";
import { type Failure, type Observed, observe } from "./observation.js";

/** These connect from C, where the guard does not see it. With each, its server's usual port. */
export const NATIVE_CLIENTS: Record<string, number> = {
  ...{ MySQLdb: 3306, mariadb: 3306, _mysql_connector: 3306, pyodbc: 1433, pymssql: 1433 },
  ...{ cx_Oracle: 1521, oracledb: 1521, confluent_kafka: 9092, pylibmc: 11211 },
};

export const nativeClientIn = (modules: Record<string, string> = {}) =>
  Object.keys(NATIVE_CLIENTS).find((name) => name in modules);

/** As `rm` and most C libraries say it. */
const REFUSED_PATH = /[\s'"‘](\/[^\s'"’:]+)['"’]?: Permission denied/g;

/** Whether the kernel held it, its name, and the outside paths and ports that its arguments name. */
const programSchema = z.tuple([z.boolean(), z.string()], z.string());

function programsOf({ outcome }: Observed) {
  return details(outcome.events, "program").map((each) => {
    const [isHeld, name, ...mentions] = programSchema.parse(JSON.parse(each));
    return { isHeld, name, mentions };
  });
}

function entryFor(mention: string): string {
  if (!mention.startsWith("/")) return `localhost:${mention}`;
  return isFolder(mention) ? mention : entryFor(dirname(mention));
}

/** Throws if the tests need more than a copy of a PostgreSQL database, and may not have it. */
export function checkDatabases({ workspace }: Pool): void {
  for (const [address, { message, fix }] of workspace.postgres.uncopied)
    if (!workspace.disposable.includes(address))
      throw new NotDisposableError(message, [address], fix);
}

/** The servers that a run has connected to. Those that it started have ended with it. */
export async function foreignServers(
  { workspace }: Pool,
  { outcome }: Observed,
): Promise<string[]> {
  const addresses = details(outcome.events, "connect");
  const answers = await Promise.all(addresses.map(isListening));
  const servers = addresses.filter((_, at) => answers[at]);
  const forbidden = servers.filter((address) => !workspace.disposable.includes(address));
  if (forbidden.length === 0) return servers;
  throw new NotDisposableError(
    `The tests use ${listed(forbidden, 5)}, which they did not start. mutsieve cannot keep mutants from changing what is there.`,
    forbidden,
  );
}

/** Something outside the copy that every run shares, if there is any. Throws unless it is disposable. */
export async function disposableService(pool: Pool, run: Observed): Promise<string | undefined> {
  const { disposable, postgres } = pool.workspace;
  const [server] = [...(await foreignServers(pool, run)), ...postgres.uncopied.keys()];
  const [client, programs] = [nativeClientIn(run.observation.finished?.modules), programsOf(run)];
  if (client && !disposable.includesLoopback && disposable.servers.length === 0) {
    throw new NotDisposableError(
      `The tests load ${client}, which connects where mutsieve cannot see. Mutants could change its server's data.`,
      [`localhost:${NATIVE_CLIENTS[client]}`],
    );
  }
  for (const { isHeld, name, mentions } of programs) {
    const entries = mentions.map(entryFor).filter((each) => !disposable.includes(each));
    if (isHeld || entries.length === 0) continue;
    throw new NotDisposableError(
      `The tests run ${name} on ${listed(entries, 3)}, and this system cannot keep a program from changing that.`,
      entries,
    );
  }
  const isForPrograms = disposable.servers.length > 0 && programs.length > 0;
  return (
    server ?? client ?? disposable.paths[0] ?? (isForPrograms ? disposable.servers[0] : undefined)
  );
}

/** Throws if these failures with no mutant are the kernel's doing. */
export async function checkConfinement(
  pool: Pool,
  held: Observed,
  failures: Failure[],
): Promise<void> {
  const [{ allowance }, programs] = [pool, programsOf(held)];
  if (allowance.writes === null && programs.length === 0) return;
  pool.allowance = { ...allowance, isUnheld: true };
  const unheld = await observe(pool.worker(), {}, { files: new Map() }).finally(() => {
    pool.allowance = allowance;
  });
  const failing = unheld.observation.failures.map(({ test }) => test);
  const failure = failures.find(({ test }) => !failing.includes(test) && !failing.includes(""));
  if (!failure) return;
  const suspects = programs.filter(({ mentions }) => mentions.length > 0);
  const names = unique((suspects.length > 0 ? suspects : programs).map(({ name }) => name));
  const refused = [...`${failure.message}\n${held.outcome.output}`.matchAll(REFUSED_PATH)];
  const mentions = [
    ...refused.map(([, path = ""]) => path),
    ...suspects.flatMap((each) => each.mentions),
  ];
  const culprit = names.length > 0 ? `a program (${listed(names, 3)})` : "C code";
  throw new NotDisposableError(
    `${failure.test || "The suite"} passes only if ${culprit} may use a server, or write outside the project. mutsieve cannot undo what a mutant does there.\n${quotedTail(failure.message, 8)}`,
    unique(mentions.map(entryFor)).filter((entry) => entry !== "/"),
  );
}
