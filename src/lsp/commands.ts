import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  type ClientCapabilities,
  type Connection,
  CreateFile,
  Range,
  TextDocumentEdit,
  TextEdit,
} from "vscode-languageserver";
import { z } from "zod";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { isDetected } from "../model/mutant.js";
import { type ProjectInput, parseInput } from "../model/operation.js";
import { formatScore, tallyText } from "../model/score.js";
import { listed, plural } from "../model/wording.js";
import type { KillResult } from "../operations/kill.js";
import type { Documents, SourceView } from "./documents.js";
import type { Jobs } from "./jobs.js";

export const COMMANDS = ["run", "rerun", "explain", "kill", "assert", "accept", "cancel"] as const;
export type CommandName = (typeof COMMANDS)[number];

/** The protocol can ask for a choice, but not for text. An editor's set-up may ask for text. */
export const USUAL_REASONS = ["It behaves as the original does", "The difference does not matter"];

/** The one argument of every command. */
const subjectSchema = z.object({
  uri: z.string(),
  function: z.string().optional(),
  ids: z.array(z.string()).min(1).optional(),
  reason: z.string().optional(),
});
export type Subject = z.infer<typeof subjectSchema>;

export interface ServerOptions extends ProjectInput {
  judgeOnSave?: boolean;
}

/** Turns the editor's commands and saves into operations. Each loads its operation on first use. */
export class Commands {
  capabilities: ClientCapabilities = {};
  /** For each test file that an action has proposed, by its path: the source that it is for. */
  private readonly proposed = new Map<string, SourceView>();
  private readonly runsOnSave = new Map<string, AbortController>();

  constructor(
    private readonly connection: Connection,
    private readonly documents: Documents,
    private readonly jobs: Jobs,
    private readonly options: ServerOptions,
  ) {}

  async execute(command: string, argument: unknown): Promise<void> {
    const name = parseInput(z.enum(COMMANDS), command.replace(/^mutsieve\./, ""));
    if (name === "cancel") return this.jobs.cancelAll();
    const subject = parseInput(subjectSchema, argument);
    const view = await this.documents.source(subject.uri);
    if (!view) {
      throw new MutsieveError(
        `${subject.uri} is not an open source file.`,
        "Open a file that `mutsieve doctor` lists among the sources.",
      );
    }
    const { ids = survivorsOf(view), function: member } = subject;
    if (name === "run") {
      if (this.documents.isUnsaved(view.uri))
        throw new MutsieveError(`${view.path} has unsaved changes.`, "Save it, then judge it.");
      const target = join(view.root, view.path) + (member ? `::${member}` : "");
      this.start("Judging mutants", view, (context) => this.run(view, [target], context));
    } else if (ids.length === 0) {
      throw new MutsieveError(`${view.path} has no survivors.`, "Judge the file first.");
    } else if (name === "rerun") {
      this.start("Judging again", view, (context) => this.rerun(view, ids, context));
    } else if (name === "explain") {
      this.start("Finding a witness", view, (context) => this.explain(view, ids, context));
    } else if (name === "kill" || name === "assert") {
      const inPlace = name === "assert";
      this.start("Writing a test", view, (context) => this.kill(view, { ids, inPlace }, context));
    } else {
      const reason = subject.reason ?? (await this.askForReason());
      if (reason === undefined) return;
      this.start("Accepting", view, (context) => this.accept(view, ids, reason, context));
    }
  }

  /** Whoever asked for a test has asked to see it work, so saving that test always judges. */
  async saved(root: string, path: string): Promise<void> {
    const tested = this.proposed.get(join(root, path));
    this.proposed.delete(join(root, path));
    const open = (await this.documents.sources()).filter((view) => view.root === root);
    const [first] = open;
    if (this.options.judgeOnSave && first) {
      const targets = open.map((view) => join(root, view.path));
      this.runsOnSave.get(root)?.abort();
      const job = this.start("Judging mutants", first, async (context) => {
        await this.run(first, targets, context);
        return undefined;
      });
      this.runsOnSave.set(root, job);
    } else if (tested) {
      const view = open.find(({ uri }) => uri === tested.uri) ?? tested;
      const ids = survivorsOf(view);
      if (ids.length > 0)
        this.start("Judging again", view, (context) => this.rerun(view, ids, context));
    }
  }

  private start(
    title: string,
    { root }: SourceView,
    work: (context: Context) => Promise<string | undefined>,
  ): AbortController {
    return this.jobs.start(title, (context) =>
      work(context).finally(() => this.documents.read(root)),
    );
  }

  private where({ root, lastRun }: SourceView): ProjectInput {
    const { python, venv } = this.options;
    return { project: root, venv, python: python ?? (venv ? undefined : lastRun.python) };
  }

  private async run(view: SourceView, targets: string[], context: Context): Promise<string> {
    const { run } = await import("../operations/run.js");
    const input = { ...view.lastRun, ...this.where(view), targets, gate: false };
    const { score, counts, warnings = [] } = await run(input, context);
    return [`${formatScore(score)}: ${tallyText(counts)}.`, ...warnings].join(" ");
  }

  private async rerun(view: SourceView, ids: string[], context: Context): Promise<string> {
    const { rerun } = await import("../operations/rerun.js");
    const { mutants } = await rerun({ ...this.where(view), ids }, context);
    const killed = mutants.filter(({ status }) => isDetected(status)).length;
    return `The tests now kill ${killed} of ${plural(mutants.length, "survivor")}.`;
  }

  private async explain(view: SourceView, ids: string[], context: Context) {
    const { explain } = await import("../operations/explain.js");
    const { mutants } = await explain({ ...this.where(view), ids }, context);
    return mutants[0]?.witness.description;
  }

  private async askForReason(): Promise<string | undefined> {
    const choices = USUAL_REASONS.map((title) => ({ title }));
    const question = "Why is no test worth writing?";
    return (await this.connection.window.showInformationMessage(question, ...choices))?.title;
  }

  private async accept(view: SourceView, ids: string[], reason: string, context: Context) {
    const { accept } = await import("../operations/accept.js");
    const { accepted, file } = await accept({ ...this.where(view), ids, reason }, context);
    return `Accepted ${plural(accepted.length, "survivor")} in ${file}.`;
  }

  private async kill(
    view: SourceView,
    wanted: { ids: string[]; inPlace: boolean },
    context: Context,
  ): Promise<string> {
    const { workspace } = this.capabilities;
    if (!wanted.inPlace && !workspace?.workspaceEdit?.resourceOperations?.includes("create"))
      throw new MutsieveError("This editor cannot create a file.", "Run `mutsieve kill` instead.");
    const { kill } = await import("../operations/kill.js");
    const { files, remaining, note } = await kill(
      { ...this.where(view), ...wanted, dryRun: true },
      context,
    );
    const reasons = unique(remaining.map(({ reason }) => reason)).slice(0, 1);
    if (files.length === 0) throw new MutsieveError(`No test was found. ${reasons}`, NO_TEST);
    const uris = await this.propose(view, files);
    // Helix can show a file, but does not declare it. In an editor that cannot, the message names it.
    for (const uri of uris)
      this.connection.window.showDocument({ uri, takeFocus: true }).catch(() => {});
    const left = reasons.map(
      (why) => `${plural(remaining.length, "survivor")} got no test. ${why}`,
    );
    const paths = listed(files.map(({ path }) => path));
    return [`Save ${paths} to keep it.`, note, ...left].join(" ");
  }

  /** The editor makes or changes the files, so that its user can read the tests and undo them. */
  private async propose(view: SourceView, files: KillResult["files"]): Promise<string[]> {
    const created = files.map(({ path, text, diff }) => {
      const uri = pathToFileURL(join(view.root, path)).href;
      if (diff === undefined)
        return { uri, isNew: true, edits: [TextEdit.insert({ line: 0, character: 0 }, text)] };
      if (this.documents.isUnsaved(uri))
        throw new MutsieveError(`${path} has unsaved changes.`, "Save it, then try again.");
      return { uri, isNew: false, edits: editsIn(diff) };
    });
    const documentChanges = created.flatMap(({ uri, isNew, edits }) => [
      ...(isNew ? [CreateFile.create(uri)] : []),
      TextDocumentEdit.create({ uri, version: null }, edits),
    ]);
    // An editor may save the file as part of the edit, before it answers.
    for (const { path } of files) this.proposed.set(join(view.root, path), view);
    const { applied, failureReason = "" } = await this.connection.workspace.applyEdit({
      label: "Add a test",
      edit: { documentChanges },
    });
    if (applied) return created.map(({ uri }) => uri);
    throw new MutsieveError(
      `The editor did not add the test. ${failureReason}`,
      "Run `mutsieve kill` instead.",
    );
  }
}

const NO_TEST = "Write one from what `mutsieve show` gives, or accept the survivor.";

/** One edit for each hunk of a unified diff. The editor gives the lines its own line ends. */
function editsIn(diff: string): TextEdit[] {
  return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? .*\n((?:[ +-].*\n)*)/gm)].map(
    ([, first, count = "1", body = ""]) => {
      const start = Number(first) - 1;
      const text = body.replace(/^-.*\n/gm, "").replace(/^[ +]/gm, "");
      return TextEdit.replace(Range.create(start, 0, start + Number(count), 0), text);
    },
  );
}

function survivorsOf({ gaps }: SourceView): string[] {
  return gaps.flatMap((gap) => [gap, ...gap.others]).map(({ mutant }) => mutant.fingerprint);
}
