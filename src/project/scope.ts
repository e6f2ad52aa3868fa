import { existsSync } from "node:fs";
import { join } from "node:path";
import { MutsieveError } from "../model/errors.js";
import { globMatcher } from "../model/glob.js";
import type { Mutant } from "../model/mutant.js";
import { mangledName, moduleName } from "../model/mutant-names.js";
import { isChosen, operatorsText, splitId } from "../model/operators.js";
import { qualifiedName, type SourceFile } from "../model/outline.js";
import {
  MAX_SHARDS,
  type NotMutated,
  type Scope,
  type Shard,
  type Since,
  shardSchema,
} from "../model/run.js";
import { draw } from "../model/sample.js";
import { isWithin } from "../system/files.js";
import { importName } from "./layout.js";
import type { ProjectFiles } from "./project.js";
import { projectPath } from "./root.js";

/** A scope, applied to the project as it is now. */
export interface Selector {
  /** Whether the scope includes a file, going by its path alone. */
  hasFile(path: string): boolean;
  /** The files whose mutants are needed. Throws if a target names nothing. */
  files(sources: readonly SourceFile[]): SourceFile[];
  mutants<T extends Mutant>(all: readonly T[]): T[];
}

interface Target {
  text: string;
  hasFunction(file: string, name: string): boolean;
  hasNumber(id: string): boolean;
}

function nameMatcher({ layout }: ProjectFiles, pattern: string): Target["hasFunction"] {
  const isMatch = /[*?[]/.test(pattern)
    ? globMatcher([pattern, `*.${pattern}`, `*/${pattern}`])
    : (name: string) => `.${name}.`.includes(`.${pattern}.`);
  return (file, name) => {
    const [first = "", second] = name.split(".");
    const mangled = second === undefined ? mangledName(null, first) : mangledName(first, second);
    const module = moduleName(file);
    return [
      file,
      `${module}.${name}`,
      `${module}.${mangled}`,
      `${importName(layout, file)}.${name}`,
    ].some(isMatch);
  };
}

function parseTarget(project: ProjectFiles, text: string): Target {
  const [, place = text, member] = /^(.*\.py)::?(.+)$/.exec(text) ?? [];
  const path = projectPath(project.root, place);
  const isPath = existsSync(join(project.root, path));
  // A folder with no sources may share its name with a package, as a project's own folder does.
  if (
    isPath &&
    (member !== undefined || project.layout.sources.some((source) => isWithin(source, path)))
  ) {
    const hasName =
      member === undefined ? () => true : nameMatcher(project, member.replaceAll("::", "."));
    return {
      text,
      hasFunction: (file, name) => isWithin(file, path) && hasName(file, name),
      hasNumber: () => true,
    };
  }
  const { name, operator, number = "*" } = splitId(text);
  const isNumber = globMatcher([number]);
  return {
    text,
    hasFunction: nameMatcher(project, name),
    hasNumber(id) {
      const own = splitId(id);
      return !operator || ((own.operator ?? operator) === operator && isNumber(own.number ?? id));
    },
  };
}

function targetSelector(project: ProjectFiles, texts: string[]): Selector {
  const targets = texts.map((text) => parseTarget(project, text));
  if (targets.length === 0)
    return { hasFile: () => true, files: (sources) => [...sources], mutants: (all) => [...all] };
  const names = (target: Target, { path, outline }: SourceFile) =>
    ["", ...outline.functions.map(qualifiedName)].some((name) => target.hasFunction(path, name));
  return {
    hasFile: (path) => targets.some((target) => target.hasFunction(path, "")),
    files(sources) {
      const unmatched = targets.find((target) => !sources.some((file) => names(target, file)));
      if (unmatched) {
        throw new MutsieveError(
          `"${unmatched.text}" names no source file, module, function or mutant of this project.`,
          "Give a path, a dotted name or a pattern such as `shop.cart.*`. `mutsieve doctor` lists the sources; tests are never mutated.",
        );
      }
      return sources.filter((file) => targets.some((target) => names(target, file)));
    },
    mutants: (all) =>
      all.filter(({ file, function: name, id }) =>
        targets.some((target) => target.hasFunction(file, name) && target.hasNumber(id)),
      ),
  };
}

export function isOnChangedLine(
  { lines }: Pick<Since, "lines">,
  { file, line, endLine }: Mutant,
): boolean {
  return lines[file]?.some(([first, last]) => first <= endLine && line <= last) ?? false;
}

export function isInShard({ index, count }: Shard, position: number): boolean {
  return position % count === index - 1;
}

export function selectorFor(project: ProjectFiles, scope: Scope): Selector {
  const { targets, since, shard, sample, operators } = scope;
  const named = targetSelector(project, targets);
  const rechecked = new Set(since?.rechecked.map(({ fingerprint }) => fingerprint));
  const recheckedFiles = new Set(since?.rechecked.map(({ file }) => file));
  const isChanged = (path: string) => !since || path in since.lines || recheckedFiles.has(path);
  return {
    hasFile: (path) => named.hasFile(path) && isChanged(path),
    files: (sources) => named.files(sources).filter(({ path }) => isChanged(path)),
    mutants(all) {
      const chosen = named
        .mutants(all.filter((each) => isChosen(operators, each)))
        .filter((each) => !since || isOnChangedLine(since, each) || rechecked.has(each.fingerprint))
        // Neighbouring mutants take about as long, so round-robin gives the shards equal work.
        .filter((_, position) => !shard || isInShard(shard, position));
      return sample ? draw(sample, chosen) : chosen;
    },
  };
}

/** The files of a scope that gave no mutants because they could not be read. */
export function unreadableFiles(selector: Selector, notMutated: NotMutated[]): NotMutated[] {
  return notMutated.filter(({ file, line }) => line === undefined && selector.hasFile(file));
}

export function parseShard(text: string): Shard {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  const shard = shardSchema.safeParse({ index: Number(index), count: Number(count) }).data;
  if (shard && shard.index <= shard.count) return shard;
  throw new MutsieveError(
    `"${text}" is not a shard.`,
    `Give I/N, such as 2/4, with I from 1 to N and N at most ${MAX_SHARDS}.`,
  );
}

export function isWholeProject({ targets, since, shard, sample }: Scope): boolean {
  return targets.length === 0 && !since && !shard && !sample;
}

/** Names the operators after a scope, unless they are the default. */
export function withOperators(text: string, { operators }: Scope): string {
  const names = operatorsText(operators);
  if (!operators) return text;
  return `${text} with ${names === "all" ? "all operators" : `the operators ${names}`}`;
}

export function describeScope(scope: Scope): string {
  const { targets, since, shard, sample } = scope;
  const named = targets.join(" ");
  const whole = since
    ? `the changes ${named && `to ${named} `}since ${since.ref}`
    : named || "the whole project";
  if (sample) return withOperators(`a sample of ${whole} (seed ${sample.seed})`, scope);
  return withOperators(shard ? `shard ${shard.index}/${shard.count} of ${whole}` : whole, scope);
}
