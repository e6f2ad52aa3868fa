/** Python's `fnmatch`, which mutmut's patterns follow: `*` also matches `/` and `.`. */
export function globMatcher(patterns: readonly string[]): (text: string) => boolean {
  const expressions = patterns.map((pattern) => {
    const source = pattern.replace(/\[!?[\w.-]+\]|\*+|./gsu, (part) => {
      if (part.startsWith("*")) return ".*";
      if (part === "?") return ".";
      if (part.length > 2) return part.replace("[!", "[^");
      return part.replace(/[\\^$.+()[\]{}|/]/, "\\$&");
    });
    try {
      return new RegExp(`^${source}$`, "su");
    } catch {
      return undefined; // A range such as [z-a] matches nothing.
    }
  });
  return (text) =>
    patterns.includes(text) || expressions.some((expression) => expression?.test(text));
}

/** Matches a relative path that a pattern names, or that lies in a folder that one names. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  const tidy = patterns.map((pattern) => pattern.replaceAll("\\", "/").replace(/^\.\/|\/+$/g, ""));
  return globMatcher(tidy.flatMap((pattern) => [pattern, `${pattern}/*`]));
}
