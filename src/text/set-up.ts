import { listed } from "../model/wording.js";
import type { InitResult } from "../operations/init.js";
import type { PrepareResult } from "../operations/prepare.js";
import { diffText, indented, paragraphs, type Style } from "./style.js";

export function pathsToWrite({ files }: InitResult): string[] {
  return files
    .filter(({ action }) => action === "create" || action === "merge")
    .map(({ path }) => path);
}

export function initPlanText({ files, notes }: InitResult, style: Style): string {
  const parts = files.map(({ path, action, diff, reason }) => {
    const heading = {
      create: `Create ${path}:`,
      merge: `Add to ${path}:`,
      keep: `${path} is set up already, and stays as it is.`,
      manual: `Nothing can be added to ${path}, as ${reason}. Add this yourself:`,
    }[action];
    return diff ? [style.paint("bold", heading), indented(diffText(diff, style))] : heading;
  });
  return paragraphs(...parts, ...notes.map((note) => style.paint("yellow", note)));
}

export function initOutcomeText(result: InitResult, style: Style): string {
  const paths = pathsToWrite(result);
  if (paths.length === 0) return "Nothing was written.";
  if (!result.written) return "Nothing was written. Add --yes to write this.";
  return `Wrote ${listed(paths, 12)}. Next: ${style.step("run", "run_mutmut")}.`;
}

const SOURCES = {
  environment: "in the environment",
  cache: "in the cache",
  installed: "installed in the cache",
};

export function prepareText({ python, cache, tools }: PrepareResult): string {
  return paragraphs(
    tools.map(({ name, version, source }) => `${name} ${version}: ${SOURCES[source]}`),
    `With Python ${python}, mutsieve now needs no network. For another machine of the same kind, copy ${cache}/tools into its cache folder.`,
  );
}
