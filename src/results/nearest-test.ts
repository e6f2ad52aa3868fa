import { basename } from "node:path";
import { z } from "zod";
import { runnersOf } from "../judge/plan/reach.js";
import { groupBy } from "../model/collections.js";
import type { Context } from "../model/context.js";
import type { JudgedMutant } from "../model/mutant.js";
import { type Test, testFamily } from "../model/suite.js";
import { shortened } from "../model/wording.js";
import { FileRoles } from "../project/file-roles.js";
import type { Span } from "../rank/uncovered.js";
import { askHelper } from "../system/helper.js";
import type { Results } from "./results.js";

const MOST = { candidates: 30, testCharacters: 3000, fixtureCharacters: 1200, fixtures: 8 };

const excerpt = { file: z.string(), line: z.number(), source: z.string() };

const quotedSchema = z.object({
  id: z.string(),
  ...excerpt,
  namesFunction: z.boolean().describe("If not, it reaches the mutant's function through others."),
  imports: z.array(z.string()).describe("The imports that it uses."),
  fixtures: z
    .array(z.object({ name: z.string(), ...excerpt }))
    .describe("The project's fixtures, set-up methods and helpers that it uses."),
});

export const nearestTestSchema = quotedSchema.extend({
  runsMutant: z.boolean().describe("If not, it runs the nearest code that any test does."),
});
export type NearestTest = z.infer<typeof nearestTestSchema>;

/** Whether a test file is named after a source file, as `test_fees.py` is after `_fees.py`. */
export function isNamesake(testFile: string, source: string): boolean {
  const subject = basename(source, ".py").replace(/^_+/, "");
  return `_${basename(testFile, ".py")}_`.includes(`_${subject}_`);
}

function testsOfLines({ coverage }: Results, file: string, span: Span): Test[] {
  const positions = coverage ? runnersOf(coverage.use(file), span) : [];
  return positions.flatMap((position) => coverage?.suite.tests[position] ?? []);
}

export function testsOfFile(results: Results, { file }: JudgedMutant): Test[] {
  return testsOfLines(results, file, [1, results.sources.get(file).lines.lineCount]);
}

/** The tests that run the mutant, else the nearest line above it, its function or its file. */
function testsAround(results: Results, mutant: JudgedMutant): Test[] {
  const { coverage, sources } = results;
  if (!coverage) return [];
  const source = sources.get(mutant.file);
  const { covering } = coverage.reach(mutant, source);
  if (covering.length > 0) return covering;
  const use = coverage.use(mutant.file);
  const { firstLine = mutant.line, endLine = mutant.line } = sources.functionOf(mutant) ?? {};
  let above = mutant.line;
  while (above > firstLine && !use.lines[above]) above--;
  const spans: Span[] = [
    [above, above],
    [firstLine, endLine],
  ];
  const near = spans.map((span) => testsOfLines(results, mutant.file, span));
  return near.find(({ length }) => length > 0) ?? testsOfFile(results, mutant);
}

/** Covering tests, with one case of each parametrised test. A file named after the source is first. */
export function nearestTests(results: Results, mutant: JudgedMutant): Test[] {
  const around = testsAround(results, mutant);
  const witness = results.witnesses().get(mutant.fingerprint);
  const nearMissId = witness?.outcome === "found" ? witness.existingTest?.id : undefined;
  const nearMiss = around.find(({ id }) => id === nearMissId);
  if (nearMiss) return [nearMiss];
  const distance = ({ file }: Test) => (isNamesake(file, mutant.file) ? 0 : 1);
  return [...groupBy(around, ({ id }) => testFamily(id)).values()]
    .flatMap((family) => family.slice(0, 1))
    .sort((a, b) => distance(a) - distance(b));
}

/** The source of the test to copy from when writing one for a mutant, with what that test uses. */
export async function nearestTest(
  results: Results,
  mutant: JudgedMutant,
  context: Context,
): Promise<NearestTest | undefined> {
  const { project, coverage, sources } = results;
  const candidates = nearestTests(results, mutant)
    .slice(0, MOST.candidates)
    .map(({ id, file }) => ({
      id,
      file,
      names: testFamily(id).split("::").slice(1),
      isNamesake: isNamesake(file, mutant.file),
    }));
  if (candidates.length === 0) return undefined;
  const { name = "", className } = sources.functionOf(mutant) ?? {};
  const roles = new FileRoles(project.root, project.tree);
  const paths = roles.pythonFiles.filter((path) => roles.isTestCode(path));
  const { test } = await askHelper(
    "syntax.excerpts",
    { candidates, subject: name === "__init__" ? className : name, paths },
    z.object({ test: quotedSchema.nullable() }),
    { python: await results.findPython(context), cwd: project.root, signal: context.signal },
  );
  if (!test) return undefined;
  const covering = coverage?.reach(mutant, sources.get(mutant.file)).covering ?? [];
  return {
    ...test,
    source: shortened(test.source, MOST.testCharacters),
    fixtures: test.fixtures
      .slice(0, MOST.fixtures)
      .map((each) => ({ ...each, source: shortened(each.source, MOST.fixtureCharacters) })),
    runsMutant: covering.length > 0,
  };
}
