import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { diffWordsWithSpace } from "diff";
import { groupBy } from "../model/collections.js";
import { countEndings, endingsText } from "../model/endings.js";
import { type Status, statusSchema } from "../model/mutant.js";
import { typableId } from "../model/mutant-names.js";
import { tallyText } from "../model/score.js";
import { withPlainNewlines } from "../model/source-text.js";
import { placeText } from "../model/unchecked.js";
import { plural } from "../model/wording.js";
import { packageFile } from "../system/package-files.js";
import { attribute, markup, withCode } from "./escape.js";
import { lineUrl } from "./links.js";
import {
  acceptedIn,
  extentOf,
  GAPS_LEAD,
  gapsHeading,
  headline,
  type ReportedGap,
  type ReportedSurvivor,
  reasonsOf,
  TEST_CAVEAT,
  testOf,
  type View,
} from "./view.js";

const MOST = { gaps: 2000, others: 10, unfoldedNotes: 5 };
const VIEWER = "mutation-testing-elements/mutation-test-elements.js";

const read = (path: string | URL) => withPlainNewlines(readFileSync(path, "utf8"));
const asset = (name: string) => read(packageFile(`report/page/${name}`));
const code = (text: string) => `<code>${markup(text)}</code>`;
const prose = (sentence: string) => withCode(sentence, markup, code);

/** The source browser's words for what became of a mutant, which the list above it uses too. */
const STATUS_WORDS = {
  killed: "killed",
  timeout: "timeout",
  survived: "survived",
  noCoverage: "no coverage",
  accepted: "ignored as accepted",
  skipped: "ignored as skipped",
  pending: "pending",
} as const satisfies Record<Status, string>;

/** The page's script aims the link, as only the source browser knows a file's route. */
function sourceLink({ mutant }: ReportedSurvivor, text: string): string {
  return `<a data-id="${attribute(typableId(mutant.id))}">${markup(text)}</a>`;
}

const nameOf = ({ mutant }: ReportedSurvivor) =>
  `${code(typableId(mutant.id))} ${STATUS_WORDS[mutant.status]}`;

/** The words that differ are marked, as a mutant is often one character in a long line. */
function diffBlock(diff: string): string {
  const side = (sign: string) =>
    diff
      .split("\n")
      .filter((line) => line.startsWith(sign))
      .map((line) => line.slice(1))
      .join("\n");
  const words = diffWordsWithSpace(side("-"), side("+"));
  const block = (tag: string, sign: string, absent: "added" | "removed") => {
    const text = words
      .filter((part) => !part[absent])
      .map(({ value, added, removed }) =>
        added || removed ? `<mark>${markup(value)}</mark>` : markup(value),
      )
      .join("");
    return text && `<${tag}>${sign}${text.replaceAll("\n", `\n${sign}`)}</${tag}>`;
  };
  const blocks = [block("del", "-", "added"), block("ins", "+", "removed")];
  return `<pre>${blocks.filter(Boolean).join("\n")}</pre>`;
}

function testBlock(gap: ReportedGap): string {
  const test = testOf(gap);
  if (test === undefined) return "";
  return `<details class="test"><summary>A test that kills it</summary>
<pre>${markup(test)}</pre>
<p><button type="button" class="copy">Copy the test</button> <span class="muted">${TEST_CAVEAT}</span></p>
</details>`;
}

function othersBlock({ others }: ReportedGap): string {
  if (others.length === 0) return "";
  const block = (other: ReportedSurvivor) =>
    `<p class="muted">${sourceLink(other, `Line ${other.mutant.line}`)} ${nameOf(other)}</p>${diffBlock(other.diff)}`;
  const unlisted = others.length - MOST.others;
  return `<details><summary>${plural(others.length, "more survivor")}</summary>
${others.slice(0, MOST.others).map(block).join("\n")}
${unlisted > 0 ? `<p class="muted">The source browser has the other ${unlisted}.</p>` : ""}
</details>`;
}

function gapBlock(view: View, gap: ReportedGap): string {
  const { mutant, rank, diff, isKnown } = gap;
  const { witness, rules } = reasonsOf(gap);
  const url = lineUrl(view, mutant);
  return `<article tabindex="-1" data-id="${attribute(typableId(mutant.id))}" data-tier="${rank.tier}" data-file="${attribute(mutant.file)}">
<h3><span class="tier ${rank.tier}">${rank.tier}</span> ${sourceLink(gap, `${mutant.file}:${mutant.line}`)}
<span class="muted">${nameOf(gap)}${isKnown ? ", as in the baseline" : ""}</span>${url ? ` <span><a href="${attribute(url)}">In the repository</a></span>` : ""}</h3>
${diffBlock(diff)}
${witness ? `<p>${prose(witness)}</p>` : ""}
<p class="muted">${rules.map(prose).join(" ")} ${extentOf(gap)}</p>${testBlock(gap)}${othersBlock(gap)}
</article>`;
}

function filters(gaps: ReportedGap[]): string {
  const tiers = [...groupBy(gaps, ({ rank }) => rank.tier)].map(
    ([tier, { length }]) =>
      `<label><input type="checkbox" name="tier" value="${tier}" checked> ${tier} (${length})</label>`,
  );
  const files = [...groupBy(gaps, ({ mutant }) => mutant.file)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(
      ([file, { length }]) =>
        `<option value="${attribute(file)}">${markup(file)} (${length})</option>`,
    );
  const withTest = gaps.filter(testOf).length;
  return `<form id="filters" autocomplete="off">
<input type="search" name="text" placeholder="Search the gaps" aria-label="Search the gaps">
<select name="file" aria-label="File"><option value="">All files</option>${files.join("")}</select>
<div>${tiers.join("\n")}
<label><input type="checkbox" name="tested"> only with a test (${withTest})</label></div>
<div><output aria-label="Gaps that match"></output>
<button type="button" name="clear">Clear the filters</button></div>
</form>`;
}

function gapsPart(view: View): string {
  const gaps = view.gaps.slice(0, MOST.gaps);
  if (gaps.length === 0) return "";
  const unlisted = view.gaps.length - gaps.length;
  return `<h2>${gapsHeading(view)}</h2>
<p class="muted">${GAPS_LEAD}</p>
${filters(gaps)}
${gaps.map((gap) => gapBlock(view, gap)).join("\n")}
<p id="no-match" hidden>No gap matches.</p>
<button type="button" id="more" hidden></button>
${unlisted > 0 ? `<p class="muted">The source browser has the other ${plural(unlisted, "gap")}.</p>` : ""}`;
}

function acceptedPart(view: View): string {
  const items = acceptedIn(view).map(
    ({ mutant, reason }) => `<li>${code(typableId(mutant.id))}: ${prose(reason)}</li>`,
  );
  if (items.length === 0) return "";
  return `<details><summary>${items.length} ${STATUS_WORDS.accepted}</summary><ul>${items.join("\n")}</ul></details>`;
}

function notesPart({ gate, warnings }: View): string {
  const notes = [
    ...(gate?.checks ?? []).map(
      ({ passed, message }) =>
        `<li class="${passed ? "passed" : "failed"}">${passed ? "Passed" : "Failed"}: ${markup(message)}</li>`,
    ),
    ...warnings.map((warning) => `<li class="warning">${prose(warning)}</li>`),
  ];
  return notes.length > 0 ? `<ul>${notes.join("\n")}</ul>` : "";
}

function uncheckedPart({ unchecked = [] }: View): string {
  if (unchecked.length === 0) return "";
  const items = unchecked.map(
    (each) => `<li>${code(placeText(each))}: ${prose(each.reason)}.</li>`,
  );
  return `<details${items.length > MOST.unfoldedNotes ? "" : " open"}>
<summary class="warning">Changed, but not checked (${items.length})</summary>
<ul>${items.join("\n")}</ul></details>`;
}

function statusesText({ counts }: View): string {
  const present = statusSchema.options.filter((status) => counts[status] > 0);
  const parts = present.map((status) => `${counts[status]} ${STATUS_WORDS[status]}`);
  return parts.length > 0 ? ` (${parts.join(", ")})` : "";
}

/**
 * One page that needs no network. Its policy lets no script run but its own. The ids in
 * `json` must be typable ones, as the gaps' are.
 */
export function htmlReport(view: View, json: string): string {
  const scripts = [
    read(createRequire(import.meta.url).resolve(VIEWER)),
    ...["address.js", "viewer.js", "gaps.js"].map(asset),
  ];
  const hashes = scripts.map(
    (script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`,
  );
  return `<!doctype html>
<!-- mutsieve report -->
<!-- Includes mutation-testing-elements, by the Stryker team, under the Apache License 2.0. -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src ${hashes.join(" ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${headline(view)}</title>
<style>${asset("page.css")}</style>
</head>
<body>
<main>
<h1>${headline(view)}</h1>
<p class="muted">In ${markup(view.scope)}: ${tallyText({ ...view.counts, accepted: 0, skipped: 0, pending: 0 })}${statusesText(view)}. ${endingsText(countEndings(view.mutants))}</p>
${notesPart(view)}
${uncheckedPart(view)}
${gapsPart(view)}
${acceptedPart(view)}
<h2>Source browser</h2>
</main>
<script type="application/json" id="report">${json.replaceAll("<", "\\u003c")}</script>
${scripts.map((script) => `<script>${script}</script>`).join("\n")}
</body>
</html>`;
}
