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

/** A digest of the rows and the schema of the client's database. Absent if it holds nothing. */
export async function contentsOf(client: Client): Promise<string | undefined> {
  const objects = await client.query(
    `select from pg_depend where objid >= ${FIRST_USER_OID} limit 1`,
  );
  if (objects.rowCount === 0) return undefined;
  const tables = await client.query<{ name: string }>(
    `select oid::regclass::text as name from pg_class
     where oid >= ${FIRST_USER_OID} and relkind in ('r', 'm') and relpersistence <> 't' order by 1`,
  );
  const sum = (value: string, from: string) =>
    `select sum(hashtextextended(${value}::text, 0)) from ${from} t`;
  const sums = [
    ...SCHEMA_TABLES.map((name) => sum("xmin", `pg_${name}`)),
    ...["pg_sequences", ...tables.rows.map(({ name }) => name)].map((name) =>
      sum("row(t.*)", name),
    ),
  ];
  // What this role may not read counts as changed.
  return client.query(sums.join(" union all ")).then(
    ({ rows }) => digest(rows),
    () => randomUUID(),
  );
}
