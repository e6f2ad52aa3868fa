import { typableId } from "../model/mutant-names.js";
import { listed, plural } from "../model/wording.js";
import type { RunResult } from "../operations/run.js";
import type { Difference, WatchEvent } from "../operations/watch.js";
import { survivorText } from "./mutants.js";
import { scoreMoveText } from "./score-move.js";
import { paragraphs, type Style } from "./style.js";
import { caveats, runText } from "./summary.js";

function differenceText(result: RunResult, difference: Difference, style: Style): string {
  const { scoreBefore, newSurvivors, newSurvivorCount, killed, killedCount } = difference;
  const { score, counts, judged, seconds } = result;
  const lines = killed.map(
    ({ id, killedBy }) =>
      `${style.paint("cyan", typableId(id))}  ${style.paint("green", "now killed")}${killedBy ? ` by ${killedBy}` : ""}`,
  );
  if (killedCount > killed.length) lines.push(`and ${killedCount - killed.length} more`);
  const survivors = plural(counts.survived + counts.noCoverage, "survivor");
  return paragraphs(lines, ...newSurvivors.map((survivor) => survivorText(survivor, style)), [
    `${scoreMoveText(scoreBefore, score, style)} ${survivors}: ${newSurvivorCount} new, ${killedCount} killed.`,
    style.paint("dim", `Judged ${plural(judged, "mutant")} in ${seconds.toFixed(1)} s.`),
    ...caveats(result, style),
  ]);
}

function outcomeText(event: WatchEvent, style: Style): string {
  if (event.type === "error") return `${style.paint("red", event.problem)}\n${event.fix}`;
  const { result, difference } = event;
  return difference ? differenceText(result, difference, style) : runText(result, style);
}

export function watchText(event: WatchEvent, style: Style): string {
  return paragraphs(
    event.saved.length > 0 && style.paint("bold", `Saved: ${listed(event.saved)}`),
    outcomeText(event, style),
    `${style.paint("dim", "Watching for changes. Ctrl-C stops.")}\n`,
  );
}
