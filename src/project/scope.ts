import { existsSync } from "node:fs";
import { join } from "node:path";
import { MutsieveError } from "../model/errors.js";
import { globMatcher } from "../model/glob.js";
import type { Mutant } from "../model/mutant.js";
import { mangledName, moduleName } from "../model/mutant-names.js";
import { qualifiedName, type SourceFile } from "../model/outline.js";
import type { Scope } from "../model/run.js";
import { isWithin } from "./files.js";
import { importName } from "./layout.js";
import type { ProjectFiles } from "./project.js";
import { projectPath } from "./root.js";

/** A scope, applied to the project as it is now. */
export interface Selector {
  /** The files whose mutants are needed. Throws if a target names nothing. */
  files(sources: readonly SourceFile[]): SourceFile[];
  mutants<T extends Mutant>(all: readonly T[]): T[];
}

interface Target {
  text: string;
  hasFunction(file: string, name: string): boolean;
  hasNumber(id: string): boolean;
}

const NUMBER_MARK = "__mutmut_";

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
  const [name = "", number = "*"] = text.split(NUMBER_MARK);
  const isNumber = globMatcher([number]);
  return {
    text,
    hasFunction: nameMatcher(project, name),
    hasNumber: (id) => isNumber(id.split(NUMBER_MARK).at(-1) ?? ""),
  };
}

export function selectorFor(project: ProjectFiles, scope: Scope): Selector {
  const targets = scope.targets.map((text) => parseTarget(project, text));
  if (targets.length === 0) return { files: (sources) => [...sources], mutants: (all) => [...all] };
  const names = (target: Target, { path, outline }: SourceFile) =>
    ["", ...outline.functions.map(qualifiedName)].some((name) => target.hasFunction(path, name));
  return {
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

export function isWholeProject({ targets }: Scope): boolean {
  return targets.length === 0;
}

export function describeScope(scope: Scope): string {
  return isWholeProject(scope) ? "the whole project" : scope.targets.join(" ");
}
