import { MutsieveError } from "./errors.js";
import type { Mutant } from "./mutant.js";
import { listed } from "./wording.js";

/** mutmut's name for the module at a path. */
export function moduleName(path: string): string {
  const dotted = path.replace(/\.py$/, "").replaceAll("/", ".");
  return dotted.replace(/^src\./, "").replace(/\.__init__$/, "");
}

/** mutmut's name for a function, which its mutants extend with `__mutmut_N`. */
export function mangledName(className: string | null, name: string): string {
  return className ? `xǁ${className}ǁ${name}` : `x_${name}`;
}

/** An id as it can be typed: `shop.xǁCartǁadd__mutmut_3` is `shop.Cart.add__mutmut_3`. */
export function typableId(id: string): string {
  return id.replace(/(^|\.)x(?:ǁ|_(?=[^.]*__[a-z]+_\d))/, "$1").replaceAll("ǁ", ".");
}

function spellings(id: string): string[] {
  const withoutBars = ["", ".", "_", "|"].map((stand) => id.replaceAll("ǁ", stand));
  return [id, typableId(id), ...withoutBars];
}

/** The one mutant that `text` names: by its id, the end of its id, or any other part of it. */
export function findMutant<T extends Pick<Mutant, "id" | "fingerprint">>(
  mutants: readonly T[],
  text: string,
): T {
  const wanted = text.trim();
  const exact = mutants.find(({ id, fingerprint }) => id === wanted || fingerprint === wanted);
  if (exact) return exact;
  const ending = /\d+(@\w+)?$/.exec(wanted)?.[0] ?? "";
  const candidates = mutants
    .filter(({ id }) => wanted !== "" && id.includes(ending))
    .map((mutant) => ({ mutant, names: spellings(mutant.id) }));
  const tests = [
    (name: string) => name === wanted,
    (name: string) => name.endsWith(`.${wanted}`),
    (name: string) => name.endsWith(wanted),
    (name: string) => name.includes(wanted),
  ];
  for (const test of tests) {
    const found = candidates.filter(({ names }) => names.some(test)).map(({ mutant }) => mutant);
    if (found.length > 1) {
      throw new MutsieveError(
        `"${text}" matches ${found.length} mutants: ${listed(found.map(({ id }) => typableId(id)))}.`,
        "Give more of the id.",
      );
    }
    if (found[0]) return found[0];
  }
  throw new MutsieveError(
    `No mutant has the id "${text}".`,
    "List the current ids with `mutsieve survivors --all`.",
  );
}

/** An id without its module, for a place that has named the module already. */
export function shortId(id: string): string {
  return typableId(id).replace(/.*\./, "");
}
