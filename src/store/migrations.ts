/** Step N takes a store from format N to N + 1. A released step never changes. */
export const MIGRATIONS = [
  `CREATE TABLE documents (key TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE files (
     path TEXT PRIMARY KEY, digest TEXT NOT NULL, generator TEXT, text TEXT NOT NULL,
     outline TEXT NOT NULL
   );
   CREATE TABLE mutants (
     fingerprint TEXT PRIMARY KEY, id TEXT NOT NULL, file TEXT NOT NULL, function TEXT NOT NULL,
     start INTEGER NOT NULL, end INTEGER NOT NULL, replacement TEXT NOT NULL,
     line INTEGER NOT NULL, end_line INTEGER NOT NULL, in_scope INTEGER NOT NULL DEFAULT 0
   );
   CREATE INDEX mutants_by_file ON mutants (file);
   CREATE TABLE verdicts (
     fingerprint TEXT PRIMARY KEY, status TEXT NOT NULL, runner TEXT NOT NULL, killed_by TEXT,
     note TEXT, whole_suite INTEGER NOT NULL, stale INTEGER NOT NULL DEFAULT 0
   ) WITHOUT ROWID;
   CREATE TABLE ranks (fingerprint TEXT PRIMARY KEY, basis TEXT NOT NULL, value TEXT NOT NULL);
   CREATE TABLE witnesses (fingerprint TEXT PRIMARY KEY, basis TEXT NOT NULL, value TEXT NOT NULL);
   CREATE TABLE uses (path TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE runs (number INTEGER PRIMARY KEY, value TEXT NOT NULL);`,
  `ALTER TABLE verdicts DROP COLUMN whole_suite;
   ALTER TABLE verdicts ADD COLUMN method TEXT;
   ALTER TABLE verdicts ADD COLUMN ending TEXT;
   ALTER TABLE verdicts ADD COLUMN first_test TEXT;
   ALTER TABLE verdicts ADD COLUMN trace TEXT;
   ALTER TABLE verdicts ADD COLUMN reused INTEGER NOT NULL DEFAULT 0;
   CREATE TABLE candidates (fingerprint TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE traces (id TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE modules (path TEXT PRIMARY KEY, value TEXT NOT NULL);`,
  `ALTER TABLE verdicts DROP COLUMN first_test;
   ALTER TABLE verdicts DROP COLUMN trace;
   ALTER TABLE verdicts ADD COLUMN log TEXT;
   DROP TABLE traces;
   DELETE FROM candidates;
   DELETE FROM modules;`,
];
