import { relative } from "node:path";
import { structuredPatch } from "diff";
import { z } from "zod";
import { type Addition, type InitChange, planChange, writeChange } from "../init/change.js";
import { clientSetUp, interpreterArguments } from "../init/clients.js";
import { EDITOR_NOTES, editorAddition } from "../init/editors.js";
import { isLocal, launchCommand, namesThisMachine, ownRequirement } from "../init/installation.js";
import { settingsAddition } from "../init/settings.js";
import { skillAdditions } from "../init/skill.js";
import { SOURCE_VARIABLE, workflowAddition } from "../init/workflows.js";
import { CI_SYSTEMS, CLIENTS, EDITORS } from "../model/clients.js";
import { unique } from "../model/collections.js";
import { operation, projectInput } from "../model/operation.js";
import { discoverProject, type Project, requireSources } from "../project/project.js";
import { findRoot } from "../project/root.js";
import { isWithin } from "../system/files.js";

export const initInput = projectInput.extend({
  settings: z.boolean().optional().describe("Default: true if nothing else is asked for."),
  clients: z.array(z.enum(CLIENTS)).default([]),
  editor: z.enum(EDITORS).optional(),
  skill: z.boolean().default(false),
  ci: z.enum(CI_SYSTEMS).optional(),
  from: z
    .string()
    .regex(/^[^\s-].*$/, "expected what pip installs, such as git+https://…")
    .optional()
    .describe("Where clients and CI get mutsieve. Default: where this copy came from."),
  write: z.boolean().default(false).describe("Without it, the result only shows the changes."),
});
export type InitInput = z.input<typeof initInput>;
type Wishes = z.infer<typeof initInput>;

export const initResult = z.object({
  written: z.boolean(),
  files: z.array(
    z.object({
      path: z.string().describe("Relative to the project, or absolute if it lies outside."),
      action: z.enum(["create", "merge", "keep", "manual"]),
      diff: z.string().describe("The lines that are added. With `manual`, those to add by hand."),
      reason: z.string().optional().describe("With `manual`, why nothing can be added."),
    }),
  ),
  notes: z.array(z.string()),
});
export type InitResult = z.infer<typeof initResult>;

/** Some additions, and what the user should know if any of them is made. */
interface Part {
  additions: Addition[];
  note?: string | string[] | false;
}

function agentPart(project: Project, { clients, skill, from, python, venv }: Wishes): Part {
  const launch = launchCommand(project, from);
  const isChosen = python !== undefined || venv !== undefined;
  const args = clients.length > 0 ? ["mcp", ...interpreterArguments(project, isChosen)] : [];
  const setUps = unique(clients).map((each) =>
    clientSetUp(each, project.root, [...launch, ...args]),
  );
  return {
    additions: [...setUps, ...(skill ? skillAdditions(project.root, clients, launch) : [])],
    note:
      namesThisMachine([
        ...(skill ? launch : []),
        ...setUps.flatMap(({ shared }) => shared ?? []),
      ]) &&
      "The command has a path of this machine, so it will not work for others. To share it, give --from.",
  };
}

function editorPart(project: Project, { editor, from, python, venv }: Wishes): Part {
  if (!editor) return { additions: [] };
  const args = ["lsp", ...interpreterArguments(project, (python ?? venv) !== undefined)];
  const addition = editorAddition(editor, project.root, [...launchCommand(project, from), ...args]);
  return { additions: [addition], note: EDITOR_NOTES[editor] };
}

function ciPart(project: Project, { ci, from }: Wishes): Part {
  const own = ownRequirement();
  const requirement = from ?? (own && !isLocal(own) ? own : undefined);
  if (!ci) return { additions: [] };
  const { addition, notes } = workflowAddition(ci, project, requirement);
  if (requirement === undefined)
    notes.push(
      `This mutsieve came from nowhere that CI can reach, so the job installs what the CI variable ${SOURCE_VARIABLE} names, such as git+https://….git@v1. Set it in the repository's settings, or give --from.`,
    );
  return { additions: [addition], note: notes };
}

function shown(root: string, { path, action, before, after, reason }: InitChange) {
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 2 });
  const lines = hunks.flatMap((hunk) => hunk.lines).filter((line) => !line.startsWith("\\"));
  const diff = lines.join("\n").replace(/[\r\ufeff]/g, "");
  return { path: isWithin(path, root) ? relative(root, path) : path, action, diff, reason };
}

/** Sets a project up. It only ever adds to a file, and adds nothing that is there. */
export const init = operation(initInput, async (input, context): Promise<InitResult> => {
  const project = await discoverProject(findRoot(input.project), input, context);
  requireSources(project);
  const wantsSettings =
    input.settings ?? !(input.clients.length > 0 || input.skill || input.ci || input.editor);
  const parts: Part[] = [
    { additions: wantsSettings ? [settingsAddition(project)] : [] },
    agentPart(project, input),
    editorPart(project, input),
    ciPart(project, input),
  ];
  const planned = parts.map(({ additions, note }) => ({
    changes: additions.map(planChange),
    note,
  }));
  const changes = planned.flatMap((part) => part.changes);
  if (input.write) changes.forEach(writeChange);
  return {
    written: input.write,
    files: changes.map((change) => shown(project.root, change)),
    notes: planned.flatMap(({ changes, note }) =>
      note && changes.some(({ action }) => action !== "keep") ? note : [],
    ),
  };
});
