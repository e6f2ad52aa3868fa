import { cpSync } from "node:fs";
import { join } from "node:path";
import { Project, python, REPOSITORY } from "../../support/project.js";

/** Its environment has pytest and Hypothesis, so nothing is installed. */
export function projectWith(files, env = {}) {
  return new Project(files, { python: python("plugins"), env });
}

export function demoProject() {
  const project = projectWith({});
  cpSync(join(REPOSITORY, "fixtures/modules"), project.root, { recursive: true });
  return project;
}

export async function fuzzed(project, file, ...args) {
  const { stdout, stderr, exitCode } = await project.mutsieve(
    "fuzz",
    ...[file, "--json", "--seed", "1", "--timeout", "0.3", ...args],
  );
  return { ...JSON.parse(stdout), exitCode, stderr };
}

export const byFunction = (findings, describe) =>
  Object.fromEntries(findings.map((finding) => [finding.function, describe(finding)]));

/** Runs the crashes' regression tests with plain pytest. */
export function runRegressionTests(project, crashes) {
  const files = crashes.map(({ test }, index) => [`test_regression_${index}.py`, test]);
  project.write(Object.fromEntries(files));
  const plain = new Project({}, { python: python("pytest") });
  plain.root = project.root;
  return plain.pytest("--tb=line", ...files.map(([name]) => name));
}
