import { statSync } from "node:fs";
import { join } from "node:path";
import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { listed } from "../model/wording.js";
import { isFile, isFolder } from "../system/files.js";
import { askHelper } from "../system/helper.js";
import { MAX_SOURCE_BYTES } from "./outlines.js";

const points = <const Kinds extends [string, ...string[]]>(...kinds: Kinds) =>
  z.array(z.object({ kind: z.enum(kinds), line: z.int(), code: z.string() }));

const definitionSchema = z.object({
  name: z.string(),
  /** The name with the classes and functions around it: `Stack.push`. */
  qualifiedName: z.string(),
  isPublic: z.boolean(),
  decorators: z.array(z.string()),
  docstring: z.string().nullable(),
  /** The line of the first decorator, if there is one. */
  firstLine: z.int(),
  line: z.int(),
  endLine: z.int(),
});

const functionSchema = definitionSchema.extend({
  className: z.string().nullable(),
  kind: z.enum([
    "function",
    "method",
    "classmethod",
    "staticmethod",
    "property",
    "setter",
    "deleter",
  ]),
  /** The function is defined inside another, so nothing outside can call it by name. */
  isNested: z.boolean(),
  isAsync: z.boolean(),
  isGenerator: z.boolean(),
  signature: z.string(),
  parameters: z.array(
    z.object({
      name: z.string(),
      kind: z.enum([
        "positional_only",
        "positional_or_keyword",
        "var_positional",
        "keyword_only",
        "var_keyword",
      ]),
      annotation: z.string().nullable(),
      default: z.string().nullable(),
    }),
  ),
  returnAnnotation: z.string().nullable(),
  branches: points("if", "conditional", "case", "filter"),
  loops: points("for", "while", "comprehension"),
  exceptionPaths: points("raise", "except", "assert"),
  returns: points("return", "yield"),
});
export type AnalyzedFunction = z.infer<typeof functionSchema>;

export const analysisSchema = z.object({
  docstring: z.string().nullable(),
  imports: z.array(
    z.object({ module: z.string(), names: z.array(z.string()), line: z.int(), code: z.string() }),
  ),
  classes: z.array(
    definitionSchema.extend({ bases: z.array(z.string()), methods: z.array(z.string()) }),
  ),
  /** Functions and methods, in source order. */
  functions: z.array(functionSchema),
});

const analyzedSchema = analysisSchema.extend({ source: z.string() });
/** `source` is the decoded text, with `\n` line ends. */
export type Analysis = z.infer<typeof analyzedSchema>;

const replySchema = z.union([z.object({ problem: z.string() }), analyzedSchema]);

async function ask(
  request: { path: string } | { source: string },
  label: string,
  python: string,
  { signal }: Context,
): Promise<Analysis> {
  const reply = await askHelper("syntax.analysis", request, replySchema, { python, signal });
  if (!("problem" in reply)) return reply;
  throw new MutsieveError(
    `Cannot analyze ${label}: ${reply.problem}.`,
    "Correct it, or choose a newer interpreter with --python if it uses newer syntax.",
  );
}

function refuseIfLarge(bytes: number, label: string): void {
  if (bytes <= MAX_SOURCE_BYTES) return;
  throw new MutsieveError(
    `Cannot analyze ${label}: it is larger than ${MAX_SOURCE_BYTES >> 20} MB.`,
    "Give a smaller module.",
  );
}

/** Describes the Python file at `path` in `root`. It imports nothing and writes nothing. */
export async function analyzeFile(
  python: string,
  root: string,
  path: string,
  context: Context,
): Promise<Analysis> {
  const file = join(root, path);
  if (!isFile(file) || !/\.py[iw]?$/.test(path)) {
    const problem = isFolder(file)
      ? "is a folder"
      : isFile(file)
        ? "is not a Python file"
        : `does not exist in ${root}`;
    throw new MutsieveError(`${path} ${problem}.`, "Give the path of one .py file.");
  }
  refuseIfLarge(statSync(file).size, path);
  return ask({ path: file }, path, python, context);
}

/** The same for source text. `label` names it in errors. */
export async function analyzeSource(
  python: string,
  source: string,
  label: string,
  context: Context,
): Promise<Analysis> {
  refuseIfLarge(Buffer.byteLength(source), label);
  return ask({ source: source.replace(/\r\n?/g, "\n") }, label, python, context);
}

/** The lines of one function or class, with its decorators. */
export function sourceOf(
  { source }: Analysis,
  { firstLine, endLine }: { firstLine: number; endLine: number },
): string {
  return source
    .split("\n")
    .slice(firstLine - 1, endLine)
    .join("\n");
}

/** The definitions that a user's name means: `parse`, `Stack.push`, `push`, or all of `Stack`. */
export function functionsNamed(analysis: Analysis, name: string, label: string) {
  const functions = analysis.functions.filter(({ isNested }) => !isNested);
  const found = [
    functions.filter(({ qualifiedName }) => qualifiedName === name),
    functions.filter(({ className }) => className === name),
    functions.filter((each) => each.name === name),
  ].find((each) => each.length > 0);
  if (found) return found;
  const names = unique(functions.map(({ qualifiedName }) => qualifiedName));
  throw new MutsieveError(
    `${label} has no function, method or class with methods called "${name}".`,
    names.length > 0
      ? `Did you mean ${closest(name.slice(0, 200), names)}? It has ${listed(names, 20)}.`
      : "It defines no functions.",
  );
}
