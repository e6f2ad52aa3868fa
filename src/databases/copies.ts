import { literal, quoted } from "./catalog.js";
import type { Server } from "./server.js";

interface Copy {
  server: Server;
  /** The name that the tests use. */
  database: string;
  /** Its name on the server. Nothing has that name if the tests' database does not exist. */
  name: string;
  made: Promise<void>;
}

const COMMENTS = String.raw`(?:\s|--.*\n|/\*[^]*?\*/)*`;
const NAME = String.raw`("(?:[^"]|"")+"|'[^']+'|[\w$]+)`;
const DATABASE_COMMAND = new RegExp(
  String.raw`^${COMMENTS}(create|drop|alter|comment\s+on|(grant|revoke)\s[^;]*\son)\s+database\s`,
  "i",
);
const DATABASE_NAME = new RegExp(
  String.raw`(\b(?:database(?:\s+if\s+exists)?|template(?:\s*=)?|rename\s+to)\s+)${NAME}`,
  "gi",
);
const LISTS_DATABASES = /^\s*select\b.*\bpg_database\b/is;
const SERVER_COMMAND = new RegExp(
  String.raw`^${COMMENTS}((create|drop|alter)\s+(role|user(?!\s+mapping)|group|tablespace|system))\b`,
  "i",
);

/** The first words of a command that changes what all of a server's databases share. */
export function serverCommand(sql: string): string | undefined {
  return SERVER_COMMAND.exec(sql)?.[1]?.toUpperCase();
}

function unquoted(name: string): string {
  return /^["']/.test(name) ? name.slice(1, -1).replaceAll('""', '"') : name.toLowerCase();
}

/**
 * One worker's databases, as a stack of layers: one for its process, and one for each fork. A layer
 * copies a database from those below when it first needs it. The user's own lie below them all.
 */
export class Copies {
  private layers: Copy[][] = [[]];
  private dropping: Promise<unknown> = Promise.resolve();
  private making = 0;

  get isCopying(): boolean {
    return this.making > 0;
  }

  private find(server: Server, database: string): Copy | undefined {
    return this.layers
      .flat()
      .findLast((copy) => copy.server === server && copy.database === database);
  }

  /** The name, on the server, of what the tests call `database`. */
  async nameOf(server: Server, database: string): Promise<string> {
    const top = this.layers.at(-1) ?? [];
    let copy = this.find(server, database);
    if (!copy || !top.includes(copy)) {
      const name = server.newName(database);
      copy = { server, database, name, made: this.make(server, database, name, copy) };
      top.push(copy);
    }
    await copy.made;
    return copy.name;
  }

  private async make(server: Server, database: string, name: string, below?: Copy): Promise<void> {
    this.making++;
    try {
      await below?.made;
      const source = below?.name ?? (await server.snapshot(database));
      if (source !== undefined) await server.clone(source, name);
    } finally {
      this.making--;
    }
  }

  /** Points SQL that names or lists databases at this worker's. */
  async rewritten(server: Server, sql: string): Promise<string> {
    if (LISTS_DATABASES.test(sql)) return this.withOwnCatalog(server, sql);
    if (!DATABASE_COMMAND.test(sql)) return sql;
    const names = new Map<string, string>();
    for (const [, , name = ""] of sql.matchAll(DATABASE_NAME)) {
      const isEmptyTemplate = unquoted(name) === "template0";
      names.set(name, isEmptyTemplate ? name : quoted(await this.nameOf(server, unquoted(name))));
    }
    return sql.replace(DATABASE_NAME, (_, words, name) => words + names.get(name));
  }

  private withOwnCatalog(server: Server, sql: string): string {
    const own = this.layers.flat().filter((copy) => copy === this.find(server, copy.database));
    const cases = own.flatMap(({ name, database }) => [
      `when ${literal(name)} then ${literal(database)}`,
      `when ${literal(database)} then null`,
    ]);
    // A query about the present database goes by its real name.
    if (own.length === 0 || /current_database|datacl|dat\w*locale|datcollversion/i.test(sql))
      return sql;
    return `with pg_database as (select * from (select oid, datdba, encoding, datcollate, datctype,
        datistemplate, datallowconn, datconnlimit, dattablespace,
        (case datname ${cases.join(" ")} else datname end)::name as datname
      from pg_catalog.pg_database) d where datname is not null)
      ${sql.replace(/\bpg_catalog\.(?=pg_database\b)/gi, "")}`;
  }

  async changedTables(): Promise<string[]> {
    const changes = (this.layers.at(-1) ?? []).map(({ server, database, name }) =>
      server.changedTables(database, name),
    );
    return (await Promise.all(changes)).flat();
  }

  /** Nothing may be connected to the layers below until `pop`. */
  push(): void {
    this.layers.push([]);
  }

  /** It waits for the drops before this one, so that copies cannot pile up. */
  async pop(): Promise<void> {
    await this.drop(this.layers.pop() ?? []);
  }

  clear(): void {
    void this.drop(this.layers.flat());
    this.layers = [[]];
  }

  private drop(copies: Copy[]): Promise<unknown> {
    const earlier = this.dropping;
    const drops = copies.map(({ server, name, made }) => made.finally(() => server.drop(name)));
    this.dropping = Promise.allSettled([earlier, ...drops]);
    return earlier;
  }

  async close(): Promise<void> {
    this.clear();
    await this.dropping;
  }
}
