import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { unique } from "../model/collections.js";
import type { CodeChange } from "../model/unchecked.js";
import { shortened } from "../model/wording.js";
import { SETTINGS_SECTIONS, type Table, tableAt } from "../project/config-files.js";
import { parseIni } from "../project/ini.js";

const LONGEST_VALUE = 80;

function sectionOf(file: string, text: string, name: string): Table {
  if (!file.endsWith(".toml")) return parseIni(text).get(name) ?? {};
  try {
    const { ini_options: _, ...own } = tableAt(parse(text), ...name.split(".")) ?? {};
    return own;
  } catch {
    return {}; // The change may be the one that corrects the file.
  }
}

/** The line of a key, or of its section's heading when the key is gone. */
function lineOf(text: string, section: string, key: string): number {
  const lines = text.split(/\r?\n/).map((line) => line.replace(/["'\s]/g, ""));
  const heading = Math.max(
    0,
    lines.findIndex((line) => line.startsWith(`[${section}]`)),
  );
  const found = lines.findIndex(
    (line, index) => index >= heading && line.split(/[=:]/)[0]?.split(".").includes(key),
  );
  return (found < 0 ? heading : found) + 1;
}

/** One change for each setting that differs between two versions of a settings file. */
export function changedSettings(file: string, before: string, after: string): CodeChange[] {
  return (SETTINGS_SECTIONS.get(file) ?? []).flatMap((section) => {
    const [old, now] = [sectionOf(file, before, section), sectionOf(file, after, section)];
    return unique([...Object.keys(now), ...Object.keys(old)])
      .filter((key) => !isDeepStrictEqual(old[key], now[key]))
      .map((key): CodeChange => {
        const line = lineOf(after, section, key);
        const what =
          key in now
            ? `is now ${shortened(JSON.stringify(now[key]), LONGEST_VALUE)}`
            : "was removed";
        return {
          file,
          line,
          endLine: line,
          kind: "setting",
          reason: `\`${key}\` in [${section}] ${what}`,
        };
      });
  });
}
