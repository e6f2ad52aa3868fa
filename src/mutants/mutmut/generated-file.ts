import { z } from "zod";
import { groupBy } from "../../model/collections.js";
import type { SourceFile } from "../../model/outline.js";
import { SourceText } from "../../model/source-text.js";
import { readText } from "../../system/files.js";
import type { Helper } from "../../system/helper.js";
import { mutantsOfFunctions, type ReadMutants } from "./function-mutants.js";

const spansSchema = z.object({ spans: z.record(z.string(), z.tuple([z.number(), z.number()])) });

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
  const copies = groupBy(Object.entries(spans), ([name]) =>
    name.slice(0, name.lastIndexOf("__mutmut_")),
  );
  return mutantsOfFunctions(file, (functionName, original, restoreName) => {
    const versions = (copies.get(functionName) ?? []).map(([name, [first, last]]) => ({
      number: name.slice(name.lastIndexOf("_") + 1),
      patch: {
        start: 0,
        end: original.length,
        replacement: restoreName(generated.lines(first, last)),
      },
    }));
    return {
      code: versions.find(({ number }) => number === "orig")?.patch.replacement,
      edits: versions.filter(({ number }) => number !== "orig"),
    };
  });
}
