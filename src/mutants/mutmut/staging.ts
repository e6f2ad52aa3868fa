import { groupBy } from "../../model/collections.js";
import { mangledName } from "../../model/mutant-names.js";
import type { FunctionOutline, Outline, SourceFile } from "../../model/outline.js";
import { codeStart, withPlainNewlines } from "../../model/source-text.js";

export interface NamedFunction {
  outline: FunctionOutline;
  /** The function's name in the file that mutmut is given. */
  stagedName: string;
  /** Tells its mutants from those of another function with its name, such as `@setter`. */
  suffix: string;
}

function isOverload({ decorators }: FunctionOutline): boolean {
  return decorators.some((decorator) => /(^|\.)overload$/.test(decorator));
}

/** Whether bare mutmut mutates it, in its newest releases. */
function isPlain({ decorators }: FunctionOutline): boolean {
  return decorators.every((decorator) => ["staticmethod", "classmethod"].includes(decorator));
}

/** The functions to mutate. Of those that share a name, the one that mutmut would name keeps it. */
export function nameFunctions(outline: Outline): NamedFunction[] {
  const mutable = outline.functions.filter((each) => !isOverload(each));
  const groups = groupBy(mutable, ({ className, name }) => mangledName(className, name));
  return [...groups.values()].flatMap((group) => {
    const main = group.findLast(isPlain) ?? group[0];
    const used = new Set<string>();
    return group.map((each, index) => {
      if (each === main) return { outline: each, stagedName: each.name, suffix: "" };
      const role = /\.(setter|deleter|getter)$/m.exec(each.decorators.join("\n"))?.[1];
      const label = role && !used.has(role) ? role : String(index + 1);
      used.add(label);
      return { outline: each, stagedName: `${each.name}_mutsieve_${label}`, suffix: `@${label}` };
    });
  });
}

export function renamed(definition: string, name: string): string {
  return definition.replace(/(\bdef[\s\\]+)[^\s([\\]+/u, (_, keyword: string) => keyword + name);
}

/**
 * The file as mutmut should see it: UTF-8, with no decorators, which make it skip a function, and
 * with no two functions of one name. Every line keeps its number.
 */
export function stagedText({ text, outline }: SourceFile): string {
  const lines = withPlainNewlines(text.slice(codeStart(text))).split("\n");
  // mutmut reads no pragma among decorators. Left alone on its line, one would reach later code.
  const blank = (first: number, before: number) => lines.fill("", first - 1, before - 1);
  for (const [first, classLine] of outline.decoratedClasses) blank(first, classLine);
  for (const { outline: each, stagedName } of nameFunctions(outline)) {
    blank(each.firstLine, each.defLine);
    lines[each.defLine - 1] = renamed(lines[each.defLine - 1] ?? "", stagedName);
  }
  const withoutCoding = (line: string, index: number) =>
    index < 2 && /^\s*#.*coding[:=]/.test(line) ? "#" : line;
  return lines.map(withoutCoding).join("\n");
}
