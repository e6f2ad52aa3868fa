// Each merge inserts text, so comments and layout stay. It then parses the result, and keeps it only
// if that is the old data with the addition.
import { isDeepStrictEqual } from "node:util";
import { applyEdits, modify, type ParseError, parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { type CollectionTag, parseAllDocuments, stringify } from "yaml";
import { type Table, tableAt } from "../project/config-files.js";
import { readText } from "../system/files.js";
import { Obstacle } from "./change.js";

const lineEndOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");

function appended(text: string, block: string): string {
  const gap =
    text.trim() === "" || /\n\r?\n$/.test(text) ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return text + (gap + block).replaceAll("\n", lineEndOf(text));
}

function withEntries(data: Table | undefined, [key, ...inner]: string[], entries: Table): Table {
  if (key === undefined) return { ...data, ...entries };
  return { ...data, [key]: withEntries(tableAt(data, key), inner, entries) };
}

const invalid = (format: string, line: number) =>
  new Obstacle(`it is not valid ${format} at line ${line}`);
const lineAt = (text: string, offset: number) => text.slice(0, offset).split("\n").length;

function holds(text: string, read: (text: string) => unknown, wanted: Table): boolean {
  try {
    // Parsers differ in the prototypes that they give to tables.
    return isDeepStrictEqual(structuredClone(read(text)), structuredClone(wanted));
  } catch (error) {
    if (error instanceof Obstacle) return false;
    throw error;
  }
}

export function tomlData(text: string): Table {
  try {
    return parseToml(text);
  } catch (error) {
    throw error instanceof TomlError ? invalid("TOML", error.line) : error;
  }
}

/** Adds entries that the table does not have. */
export function addToToml(
  text: string,
  table: string[],
  entries: Record<string, string | string[]>,
): string {
  if (Object.keys(entries).length === 0) return text;
  const data = tomlData(text);
  const quoted = (value: string) => JSON.stringify(value);
  const lines = Object.entries(entries)
    .map(([key, value]) =>
      Array.isArray(value)
        ? `${key} = [${value.map(quoted).join(", ")}]\n`
        : `${key} = ${quoted(value)}\n`,
    )
    .join("");
  const end = lineEndOf(text);
  const underHeadings = [...text.matchAll(/^[ \t]*\[.*(?:\r?\n|$)/gm)]
    .filter(([heading]) => heading.includes(table.at(-1) ?? ""))
    .map(({ 0: heading, index }) => {
      const [head, tail] = [
        text.slice(0, index + heading.length),
        text.slice(index + heading.length),
      ];
      return head + (head.endsWith("\n") ? "" : end) + lines.replaceAll("\n", end) + tail;
    });
  const wanted = withEntries(data, table, entries);
  const merged = [...underHeadings, appended(text, `[${table.join(".")}]\n${lines}`)].find(
    (candidate) => holds(candidate, tomlData, wanted),
  );
  if (merged === undefined) throw new Obstacle(`${table.join(".")} is not a [table] of its own`);
  return merged;
}

export function jsonData(text: string): unknown {
  const errors: ParseError[] = [];
  const data = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw invalid("JSON", lineAt(text, errors[0].offset));
  return data ?? {};
}

/** Adds `name` to the top-level object `section`, unless it is there. Comments are allowed. */
export function addToJson(text: string, section: string, name: string, value: Table): string {
  const data = tableAt({ data: jsonData(text) }, "data");
  if (!data) throw new Obstacle("it does not hold a JSON object");
  if (section in data && !tableAt(data, section)) throw new Obstacle(`${section} is no object`);
  if (name in (tableAt(data, section) ?? {})) return text;
  const wanted = withEntries(data, [section], { [name]: value });
  if (Object.keys(data).length === 0 && !text.includes("{"))
    return appended(text, `${JSON.stringify(wanted, undefined, 2)}\n`);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const edits = modify(text, [section, name], value, {
    formattingOptions: {
      insertSpaces: indent[0] === " ",
      tabSize: indent.length,
      eol: lineEndOf(text),
    },
    // The entry goes first. At the end it would part the last entry from a comment on its line.
    getInsertionIndex: () => 0,
  });
  const merged = applyEdits(text, edits);
  if (!holds(merged, jsonData, wanted)) throw new Obstacle(`it has ${section} twice`);
  return merged;
}

export function yamlText(data: Table, compat?: "yaml-1.1"): string {
  return stringify(data, { lineWidth: 0, nullStr: "", aliasDuplicateObjects: false, compat });
}

/** The last document, as a GitLab file may open with one for its inputs. */
function yamlData(text: string): Table | undefined {
  const documents = parseAllDocuments(text, { uniqueKeys: false, logLevel: "silent" });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw invalid("YAML", lineAt(text, error.pos[0]));
  try {
    // Aliases stay shared, so a file with many of them takes no more room.
    return tableAt({ data: documents.at(-1)?.toJS({ maxAliasCount: -1 }) ?? {} }, "data");
  } catch {
    return undefined; // An alias has no anchor.
  }
}

/** GitLab's `!reference [job, key]` stands for that part of the file. */
class Reference {
  constructor(readonly path: string[]) {}
}
const REFERENCE: CollectionTag = {
  tag: "!reference",
  collection: "seq",
  resolve: (path) => new Reference((path.toJSON() as unknown[]).map(String)),
};

/** A CI file's data, with merge keys and references followed. One that cannot be read has none. */
export function readYaml(path: string): Table {
  const options = { uniqueKeys: false, merge: true, customTags: [REFERENCE] };
  try {
    const data = parseAllDocuments(readText(path) ?? "", options)
      .at(-1)
      ?.toJS();
    const followed = (_: string, value: unknown): unknown =>
      value instanceof Reference
        ? (value.path.reduce((each, key) => each?.[key], data) ?? [])
        : value;
    return tableAt({ data: JSON.parse(JSON.stringify(data, followed)) }, "data") ?? {};
  } catch {
    return {};
  }
}

/** Adds a top-level entry, unless one has its name. */
export function addToYaml(text: string, name: string, value: Table): string {
  const data = yamlData(text);
  if (!data) throw new Obstacle("it is not a valid YAML mapping");
  if (name in data) return text;
  const entry = { [name]: value };
  // GitLab reads YAML 1.1, where a bare `yes` is no text.
  const merged = appended(text, yamlText(entry, "yaml-1.1"));
  if (!holds(merged, yamlData, { ...data, ...entry }))
    throw new Obstacle("an entry at its end would not join the others");
  return merged;
}
