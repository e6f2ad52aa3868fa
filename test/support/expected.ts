import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Project, python, REPOSITORY } from "./project.js";

export function fixturesIn(folder) {
  return readdirSync(join(REPOSITORY, "fixtures", folder)).map((name) => `${folder}/${name}`);
}

/** The file with a reported mutant applied, worked out as a reader of the report would. */
export function mutatedSource({ source, location, replacement }) {
  const lines = source.split(/(?<=\n)/);
  const offset = ({ line, column }) => lines.slice(0, line - 1).join("").length + column - 1;
  return source.slice(0, offset(location.start)) + replacement + source.slice(offset(location.end));
}

/** The statuses of the mutants that change `from` to `to` on a line. */
export function statusesOf(mutants, { file, line, from, to }) {
  const lineOf = (text) => text.split(/\r?\n/)[line - 1];
  const isWanted = (mutant) => {
    const [before, after] = [lineOf(mutant.source), lineOf(mutatedSource(mutant))];
    return [...before].some(
      (_, at) =>
        before.startsWith(from, at) &&
        after === before.slice(0, at) + to + before.slice(at + from.length),
    );
  };
  const found = mutants.filter(
    (mutant) => mutant.file === file && mutant.location.start.line === line && isWanted(mutant),
  );
  return [...new Set(found.map(({ status }) => status))];
}

/** Checks a fixture's known verdicts, and if asked that `fast` and `fresh` agree on all its mutants. */
export async function expectTrueVerdicts(fixture, { withFresh, environment = "pytest" }) {
  const expected = JSON.parse(
    readFileSync(join(REPOSITORY, "fixtures", fixture, "expected.json"), "utf8"),
  );
  const project = Project.fromFixture(fixture, {
    python: python(expected.needs.length > 0 ? "plugins" : environment),
  });
  const before = project.snapshot();
  const fast = await project.mutsieve("run", "--jobs", "2");
  expect(fast.exitCode, fast.stderr).toBe(0);
  const mutants = await project.mutants();
  for (const change of expected.must_be_killed)
    expect(statusesOf(mutants, change), JSON.stringify(change)).toEqual(["Killed"]);
  for (const change of expected.must_survive)
    expect(statusesOf(mutants, change), JSON.stringify(change)).toEqual(["Survived"]);

  if (withFresh) {
    await project.json("run", "--runner", "fresh", "--jobs", "2");
    expect(await project.statuses()).toEqual(
      Object.fromEntries(mutants.map(({ id, status }) => [id, status])),
    );
  }
  expect(project.snapshot()).toEqual(before);
}
