import { z } from "zod";
import { shortened } from "../../model/wording.js";
import type { KillResult } from "../../operations/kill.js";
import { killText } from "../../text/witnesses.js";
import { reply } from "../reply.js";
import { defineTool, RUNS_CODE } from "../tool.js";

const MOST = {
  codeCharacters: 8000,
  files: 30,
  ids: 20,
  doubtful: 3,
  remaining: 10,
  reasonCharacters: 200,
};

/** Keeps a reply small: it has as many whole files as fit, and counts instead of long lists. */
function brief({ files, killed, remaining, doubtful, ...rest }: KillResult) {
  let room = MOST.codeCharacters;
  const shown = files.map((file) => {
    const { length } = file.diff ?? file.text;
    const fits = length <= room;
    room -= fits ? length : 0;
    const shown = fits ? (file.diff ?? file.text) : "";
    return file.diff === undefined ? { ...file, text: shown } : { ...file, text: "", diff: shown };
  });
  const isCut = shown.some(({ text, diff }) => !(diff ?? text));
  const advice = rest.written
    ? "Some files are too long to show here: open them."
    : "Some files are too long to show here: ask for fewer survivors.";
  return {
    ...rest,
    note: isCut ? `${rest.note} ${advice}` : rest.note,
    files: shown,
    doubtful: doubtful.slice(0, MOST.doubtful),
    killed: killed.slice(0, MOST.ids),
    remaining: remaining
      .slice(0, MOST.remaining)
      .map((each) => ({ ...each, reason: shortened(each.reason, MOST.reasonCharacters) })),
  };
}

const killTool = defineTool({
  name: "kill_survivors",
  title: "Write tests that kill survivors",
  description:
    "Finds inputs on which survivors differ from the original code, and writes them as tests in new files, or with in_place as assertions in existing tests. Each test is proven to pass on the code and to fail on its mutant. They pin today's behaviour, so read them. No model is needed; if the server has one, it gets the source of the survivors that remain and proposes more.",
  parameters: {
    mutation_ids: z
      .array(z.string())
      .default([])
      .describe("The survivors to kill. Default: the most material ones."),
    limit: z.int().min(1).default(10).describe("How many of the most material ones to take."),
    all: z.boolean().default(false).describe("Take every survivor in the last run's scope."),
    since: z.string().optional().describe("Take those on lines changed since this git ref."),
    in_place: z
      .boolean()
      .default(false)
      .describe("Add to the existing tests: the smallest change."),
    dry_run: z.boolean().default(false).describe("Return the tests, and write nothing."),
  },
  annotations: { ...RUNS_CODE, idempotentHint: false },
  async handle(
    { mutation_ids: ids, in_place: inPlace, dry_run: dryRun, ...choice },
    { where, context },
  ) {
    const { kill } = await import("../../operations/kill.js");
    const result = await kill({ ...where, ...choice, ids, inPlace, dryRun }, context);
    const counts = { killed: result.killed.length, remaining: result.remaining.length };
    const short = brief(result);
    const files = short.files
      .slice(0, MOST.files)
      .map(({ path, text, diff, tests }) => ({ path, text, diff, testCount: tests.length }));
    const next = [
      dryRun && files.length > 0 && "To write them, call again without dry_run.",
      counts.remaining > 0 && "Next: show_mutant for one that got no test, and write its test.",
    ];
    return reply(
      { ...short, alreadyKilled: short.alreadyKilled.slice(0, MOST.ids), files, counts },
      (style) => killText(short, style, true, counts),
      ...next,
    );
  },
});

export const WITNESS_TOOLS = [killTool];
