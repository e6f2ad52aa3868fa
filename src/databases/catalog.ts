// What PostgreSQL's own tables say of a database.
import { randomUUID } from "node:crypto";
import type { Client } from "pg";
import { digest } from "../model/digest.js";

/** PostgreSQL's own objects have lower ids. */
const FIRST_USER_OID = 16384;
/** A change to the schema rewrites a row of one of these. */
const SCHEMA_TABLES = [
  "class",
  "attribute",
  "attrdef",
  "constraint",
  "enum",
  "policy",
  "proc",
  "rewrite",
  "trigger",
];

export const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
export const literal = (text: string) => `E'${text.replace(/['\\]/g, "\\$&")}'`;

interface Description {
  isTemplate: boolean;
  /** Clauses of CREATE DATABASE. */
  owner: string;
  locale: string;
  sessions: number;
}

export async function describe(client: Client, database: string): Promise<Description | undefined> {
  const { rows } = await client.query<Description>(
    `select datistemplate as "isTemplate",
       case when pg_has_role(datdba, 'member') then 'owner ' || datdba::regrole else '' end as owner,
       format('encoding %s lc_collate %L lc_ctype %L', encoding, datcollate, datctype) as locale,
       (select count(*)::int from pg_stat_activity where datid = d.oid and pid <> pg_backend_pid()
          and usesysid is not null) as sessions
     from pg_database d where datname = $1`,
    [database],
  );
  return rows[0];
}

/** CREATE DATABASE leaves out what ALTER DATABASE has set, such as a search path. */
export async function copySettings(client: Client, source: string, name: string): Promise<void> {
  const { rows } = await client.query<{ setting: string }>(
    `select unnest(setconfig) as setting from pg_db_role_setting join pg_database d
       on d.oid = setdatabase where datname = $1 and setrole in (0, current_user::regrole)`,
    [source],
  );
  for (const { setting } of rows) {
    const [, key = "", value = ""] = /^(.*?)=(.*)$/s.exec(setting) ?? [];
    await client.query(`select set_config(${literal(key)}, ${literal(value)}, true);
      alter database ${quoted(name)} set ${quoted(key)} from current`);
  }
}

export interface Contents {
  /** A digest of the schema and the sequences. */
  schema: string;
  /** By table, a digest of its rows. */
  tables: Record<string, string>;
}

/** What the client's database holds. Absent if that is nothing. */
export async function contentsOf(client: Client): Promise<Contents | undefined> {
  const objects = await client.query(
    `select from pg_depend where objid >= ${FIRST_USER_OID} limit 1`,
  );
  if (objects.rowCount === 0) return undefined;
  const tables = await client.query<{ name: string }>(
    `select oid::regclass::text as name from pg_class
     where oid >= ${FIRST_USER_OID} and relkind in ('r', 'm') and relpersistence <> 't' order by 1`,
  );
  // What this role may not read counts as changed.
  const sum = (value: string, table: string) =>
    client.query(`select sum(hashtextextended(${value}::text, 0)) from ${table} t`).then(
      ({ rows }) => String(rows[0].sum),
      () => randomUUID(),
    );
  const schema = [await sum("row(t.*)", "pg_sequences")];
  for (const name of SCHEMA_TABLES) schema.push(await sum("xmin", `pg_${name}`));
  const contents: Contents = { schema: digest(schema), tables: {} };
  for (const { name } of tables.rows) contents.tables[name] = await sum("row(t.*)", name);
  return contents;
}
