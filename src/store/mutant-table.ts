import type { Ending, Method } from "../model/evidence.js";
import type { JudgedMutant, Mutant, Runner, Verdict } from "../model/mutant.js";
import type { Database, Statement } from "./sqlite.js";

type Row = [
  fingerprint: string,
  id: string,
  function: string,
  start: number,
  end: number,
  replacement: string,
  line: number,
  endLine: number,
  inScope: number,
  status: Verdict["status"] | null,
  runner: Runner,
  killedBy: string | null,
  note: string | null,
  stale: number,
  method: Method | null,
  ending: Ending | null,
  reused: number,
];

function fromRow(file: string, row: Row): JudgedMutant {
  const [
    fingerprint,
    id,
    name,
    start,
    end,
    replacement,
    line,
    endLine,
    inScope,
    status,
    runner,
    killedBy,
    note,
    stale,
    method,
    ending,
    reused,
  ] = row;
  const verdict =
    status === null
      ? undefined
      : {
          status,
          runner,
          killedBy: killedBy ?? undefined,
          note: note ?? undefined,
          stale: stale === 1,
          method: method ?? undefined,
          ending: ending ?? undefined,
          reused: reused === 1,
        };
  return {
    fingerprint,
    id,
    file,
    function: name,
    start,
    end,
    replacement,
    line,
    endLine,
    inScope: inScope === 1,
    status: status ?? "pending",
    verdict,
  };
}

/** Mutants and their verdicts. A verdict follows its fingerprint when a file's mutants are remade. */
export class MutantTable {
  private readonly recordStatement: Statement;

  constructor(private readonly database: Database) {
    this.recordStatement = database.prepare(
      "REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
    );
  }

  /** Every mutant, in the order of the files, and within a file in mutmut's order. */
  all(): JudgedMutant[] {
    // JSON.parse makes a large result in half the time that the driver takes.
    const query = `SELECT file, json_group_array(json_array(
        fingerprint, id, function, start, end, replacement, line, end_line, in_scope,
        status, runner, killed_by, note, stale, method, ending, reused)
        ORDER BY mutants.rowid)
      FROM mutants LEFT JOIN verdicts USING (fingerprint) GROUP BY file ORDER BY file`;
    const mutants: JudgedMutant[] = [];
    for (const [file, json] of this.database.prepare<[], [string, string]>(query).raw().iterate()) {
      const rows: Row[] = JSON.parse(json);
      for (const row of rows) mutants.push(fromRow(file, row));
    }
    return mutants;
  }

  /** The files that have a mutant. */
  files(): string[] {
    return this.database.prepare<[], string>("SELECT DISTINCT file FROM mutants").pluck().all();
  }

  /** The files that may have a mutant of this operator. */
  filesWith(operator: string): string[] {
    const query = "SELECT DISTINCT file FROM mutants WHERE instr(id, ?)";
    return this.database.prepare<[string], string>(query).pluck().all(`__${operator}_`);
  }

  replaceFile(path: string, mutants: readonly Mutant[]): void {
    this.database.prepare("DELETE FROM mutants WHERE file = ?").run(path);
    const insert = this.database.prepare(
      "INSERT INTO mutants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
    );
    for (const m of mutants)
      insert.run(
        m.fingerprint,
        m.id,
        path,
        m.function,
        m.start,
        m.end,
        m.replacement,
        m.line,
        m.endLine,
      );
  }

  dropOrphanedVerdicts(): void {
    this.database.exec(
      "DELETE FROM verdicts WHERE fingerprint NOT IN (SELECT fingerprint FROM mutants)",
    );
  }

  record(fingerprint: string, verdict: Verdict, log?: readonly string[]): void {
    const { status, runner, killedBy, note, stale, method, ending } = verdict;
    this.recordStatement.run(
      ...[fingerprint, status, runner, killedBy ?? null, note ?? null, Number(stale ?? false)],
      ...[method ?? null, ending ?? null, log ? JSON.stringify(log) : null],
    );
  }

  /** A line for each run that led to a mutant's verdict. */
  logOf(fingerprint: string): string[] {
    const query = "SELECT atom FROM verdicts, json_each(log) WHERE fingerprint = ?";
    return this.database.prepare<[string], string>(query).pluck().all(fingerprint);
  }

  markAllReused(): void {
    this.database.exec("UPDATE verdicts SET reused = 1 WHERE reused = 0");
  }

  forget(mutants: readonly Mutant[]): void {
    this.forEach("DELETE FROM verdicts", mutants);
  }

  markStale(mutants: readonly Mutant[]): void {
    this.forEach("UPDATE verdicts SET stale = 1", mutants);
  }

  setScope(mutants: readonly Mutant[]): void {
    this.database.exec("UPDATE mutants SET in_scope = 0");
    this.forEach("UPDATE mutants SET in_scope = 1", mutants);
  }

  private forEach(change: string, mutants: readonly Mutant[]): void {
    this.database
      .prepare(`${change} WHERE fingerprint IN (SELECT value FROM json_each(?))`)
      .run(JSON.stringify(mutants.map(({ fingerprint }) => fingerprint)));
  }
}
