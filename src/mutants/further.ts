import { z } from "zod";
import type { Context } from "../model/context.js";
import { identify, type Mutant } from "../model/mutant.js";
import { mangledName, moduleName } from "../model/mutant-names.js";
import { functionAt, qualifiedName, type SourceFile } from "../model/outline.js";
import { type Patch, patchesInFile } from "../model/patch.js";
import type { NotMutated } from "../model/run.js";
import { SourceText } from "../model/source-text.js";
import { checkCache } from "../system/faults.js";
import type { Helper } from "../system/helper.js";
import { ensureTool, TESTED_VERSIONS } from "../workspace/tools.js";
import type { Workspace } from "../workspace/workspace.js";
import { startGenerator } from "./mutmut/command.js";
import type { Generated } from "./mutmut/generate.js";
import { inStagingFolder, writeSettings } from "./mutmut/generation.js";
import { nameFunctions } from "./mutmut/staging.js";

const editsSchema = z.array(z.tuple([z.string(), z.number(), z.number(), z.string()]));
const replySchema = z.union([z.object({ problem: z.string() }), z.object({ edits: editsSchema })]);

/** Names each patch after its function, or its module, and numbers those of one operator there. */
export function namePatches(
  { path, outline }: SourceFile,
  source: SourceText,
  patches: { operator: string; patch: Patch }[],
): (Patch & Pick<Mutant, "id" | "function">)[] {
  const suffixes = new Map(nameFunctions(outline).map((each) => [each.outline, each.suffix]));
  const counts = new Map<string, number>();
  return patches.map(({ operator, patch }) => {
    const owner = functionAt(outline, source.position(patch.start).line);
    const name = owner ? `.${mangledName(owner.className, owner.name)}` : "";
    const [stem, suffix] = [
      `${moduleName(path)}${name}__${operator}`,
      owner && suffixes.get(owner),
    ];
    const number = (counts.get(stem + suffix) ?? 0) + 1;
    counts.set(stem + suffix, number);
    const id = `${stem}_${number}${suffix ?? ""}`;
    return { ...patch, id, function: owner ? qualifiedName(owner) : "" };
  });
}

/** The helper's offsets count in the text with plain newlines and no byte-order mark. */
async function withFurther(helper: Helper, file: SourceFile, standard: Mutant[], bodies = false) {
  const source = new SourceText(file.text);
  const plain = new SourceText(source.lines(1, source.lineCount));
  const inPlain = (offset: number) => {
    const { line } = source.position(offset);
    return plain.lineStart(line) + offset - source.lineStart(line);
  };
  const existing = standard.map((m) => [inPlain(m.start), inPlain(m.end), m.replacement]);
  helper.send({ path: file.path, code: plain.text, existing, bodies });
  const reply = await helper.expect(replySchema);
  if ("problem" in reply) return reply;
  const inFile = patchesInFile(source, 1, source.lineCount);
  const patches = reply.edits.map(([operator, start, end, replacement]) => ({
    operator,
    patch: inFile({ start, end, replacement }),
  }));
  return identify(file.path, source, [...standard, ...namePatches(file, source, patches)]);
}

async function withOperators(
  workspace: Workspace,
  context: Context,
  work: (helper: Helper) => Promise<void>,
): Promise<void> {
  const { interpreter } = workspace.project;
  // These operators call mutmut's private parts, so no other version will do.
  const isOther = interpreter.packages.get("mutmut") !== TESTED_VERSIONS.mutmut;
  const packages = [...interpreter.packages].filter(([name]) => !(isOther && name === "mutmut"));
  const mutmut = await ensureTool(
    { ...interpreter, packages: new Map(packages) },
    "mutmut",
    context,
  );
  await inStagingFolder(workspace, async (folder) => {
    writeSettings({ workspace, folder }, ["staged"]);
    const helper = await startGenerator(interpreter, mutmut, folder, context, "operators.main");
    await work(helper).finally(() => helper.stop());
  });
  checkCache(workspace.folder);
}

/** Adds the mutants of every further operator to mutmut's. */
export async function addFurtherMutants(
  workspace: Workspace,
  files: SourceFile[],
  { mutants, notMutated }: Generated,
  context: Context,
): Promise<void> {
  if (files.length === 0) return;
  await withOperators(workspace, context, async (helper) => {
    for (const [done, file] of files.entries()) {
      context.onProgress?.({ stage: "Making further mutants", done, total: files.length });
      const outcome = await withFurther(helper, file, mutants.get(file.path) ?? []);
      if (Array.isArray(outcome)) mutants.set(file.path, outcome);
      else {
        const reason = `the further operators failed on it: ${outcome.problem}`;
        notMutated.push({ file: file.path, reason });
      }
    }
  });
}

/** For each function that does something, a mutant that removes its whole body. */
export async function removeBodies(
  workspace: Workspace,
  files: SourceFile[],
  context: Context,
): Promise<{ mutants: Mutant[]; notMutated: NotMutated[] }> {
  const [mutants, notMutated]: [Mutant[], NotMutated[]] = [[], []];
  await withOperators(workspace, context, async (helper) => {
    for (const file of files) {
      const outcome = await withFurther(helper, file, [], true);
      if (Array.isArray(outcome)) mutants.push(...outcome);
      else notMutated.push({ file: file.path, reason: outcome.problem });
    }
  });
  return { mutants, notMutated };
}
