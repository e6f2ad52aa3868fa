import { identify, type Mutant } from "../../model/mutant.js";
import { mangledName, moduleName } from "../../model/mutant-names.js";
import { qualifiedName, type SourceFile } from "../../model/outline.js";
import { type Patch, patchesInFile } from "../../model/patch.js";
import { SourceText } from "../../model/source-text.js";
import { nameFunctions, renamed } from "./staging.js";

export interface ReadMutants {
  mutants: Mutant[];
  /** Lines of functions whose original, as mutmut has it, is not the project's code. */
  mismatched: number[];
}

/** What mutmut made of one function. */
export interface MutatedFunction {
  /** The function's lines as mutmut parsed them, if it did. */
  code?: string;
  /** Patches to those lines, each with its mutant's number. */
  edits: { number: string; patch: Patch }[];
}

/**
 * The mutants of a file. `find` is given mutmut's name for each function, the function's lines, and
 * a way to give a copy of it its real name back.
 */
export function mutantsOfFunctions(
  file: SourceFile,
  find: (name: string, original: string, restoreName: (code: string) => string) => MutatedFunction,
): ReadMutants {
  const source = new SourceText(file.text);
  const mismatched: number[] = [];
  const functions = nameFunctions(file.outline).sort(
    (a, b) => a.outline.defLine - b.outline.defLine,
  );
  const patches = functions.flatMap(({ outline, stagedName, suffix }) => {
    const original = source.lines(outline.defLine, outline.endLine);
    // The name as the source spells it: Python normalises the one in the outline.
    const spelling = /\bdef[\s\\]+([^\s([\\]+)/u.exec(original)?.[1] ?? outline.name;
    const { code = original, edits } = find(
      mangledName(outline.className, stagedName),
      original,
      (text) => renamed(text, spelling),
    );
    if (code !== original) {
      mismatched.push(outline.defLine);
      return [];
    }
    const inFile = patchesInFile(source, outline.defLine, outline.endLine);
    const prefix = `${moduleName(file.path)}.${mangledName(outline.className, outline.name)}`;
    return edits.map(({ number, patch }) => ({
      ...inFile(patch),
      id: `${prefix}__mutmut_${number}${suffix}`,
      function: qualifiedName(outline),
    }));
  });
  return { mutants: identify(file.path, source, patches), mismatched };
}
