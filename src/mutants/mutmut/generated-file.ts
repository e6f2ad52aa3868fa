import { z } from "zod";
import { groupBy } from "../../model/collections.js";
import { identify, type Mutant } from "../../model/mutant.js";
import { mangledName, moduleName } from "../../model/mutant-names.js";
import { qualifiedName, type SourceFile } from "../../model/outline.js";
import { patchForLines } from "../../model/patch.js";
import { SourceText } from "../../model/source-text.js";
import { readText } from "../../system/files.js";
import type { Helper } from "../../system/helper.js";
import { nameFunctions, renamed } from "./staging.js";

const spansSchema = z.object({ spans: z.record(z.string(), z.tuple([z.number(), z.number()])) });

export interface ReadMutants {
  mutants: Mutant[];
  /** Lines of functions whose original in mutmut's file is not the project's code. */
  mismatched: number[];
}

/**
 * Turns the function copies in a file that mutmut 3 generated into patches to the source.
 * `finder` is a running "generated" helper.
 */
export async function readGeneratedFile(
  finder: Helper,
  path: string,
  file: SourceFile,
): Promise<ReadMutants> {
  finder.send({ path });
  const { spans } = await finder.expect(spansSchema);
  const generated = new SourceText(readText(path) ?? "");
  const source = new SourceText(file.text);
  const copies = groupBy(Object.entries(spans), ([name]) =>
    name.slice(0, name.lastIndexOf("__mutmut_")),
  );
  const mismatched: number[] = [];
  const functions = nameFunctions(file.outline).sort(
    (a, b) => a.outline.defLine - b.outline.defLine,
  );
  const patches = functions.flatMap(({ outline, stagedName, suffix }) => {
    const original = source.lines(outline.defLine, outline.endLine);
    // The name as the source spells it: Python normalises the one in the outline.
    const spelling = /\bdef[\s\\]+([^\s([\\]+)/u.exec(original)?.[1] ?? outline.name;
    const versions = (copies.get(mangledName(outline.className, stagedName)) ?? []).map(
      ([name, [first, last]]) => ({
        number: name.slice(name.lastIndexOf("_") + 1),
        text: renamed(generated.lines(first, last), spelling),
      }),
    );
    if (versions.some(({ number, text }) => number === "orig" && text !== original)) {
      mismatched.push(outline.defLine);
      return [];
    }
    const prefix = `${moduleName(file.path)}.${mangledName(outline.className, outline.name)}`;
    return versions
      .filter(({ number }) => number !== "orig")
      .map(({ number, text }) => ({
        ...patchForLines(source, outline.defLine, outline.endLine, text),
        id: `${prefix}__mutmut_${number}${suffix}`,
        function: qualifiedName(outline),
      }));
  });
  return { mutants: identify(file.path, source, patches), mismatched };
}
