import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { typableId } from "../model/mutant-names.js";
import { tallyText } from "../model/score.js";
import { withPlainNewlines } from "../model/source-text.js";
import { placeText } from "../model/unchecked.js";
import { packageFile } from "../system/package-files.js";
import { markup, withCode } from "./escape.js";
import {
  acceptedIn,
  headline,
  outcomeOf,
  type ReportedSurvivor,
  survivorsHeading,
  type View,
} from "./view.js";

const SURVIVORS = { unfolded: 5, listed: 2000 };
const VIEWER = "mutation-testing-elements/mutation-test-elements.js";

const read = (path: string | URL) => withPlainNewlines(readFileSync(path, "utf8"));
const asset = (name: string) => read(packageFile(`report/page/${name}`));
const code = (text: string) => `<code>${markup(text)}</code>`;
const prose = (sentence: string) => withCode(sentence, markup, code);

function diffBlock(diff: string): string {
  const lines = diff.split("\n").map((line) => {
    const tag = line.startsWith("-") ? "del" : "ins";
    return `<${tag}>${markup(line)}</${tag}>`;
  });
  return `<pre>${lines.join("\n")}</pre>`;
}

function witnessBlock({ witness }: ReportedSurvivor): string {
  if (witness?.outcome !== "found") return "";
  const example = [...witness.example.imports, witness.example.body].join("\n");
  return `<p class="muted">Witness: this passes now, and fails with the change.</p><pre>${markup(example)}</pre>`;
}

function survivorBlock(survivor: ReportedSurvivor): string {
  const { mutant, rank, diff, isKnown } = survivor;
  return `<article>
<p><span class="tier ${rank.tier}">${rank.tier}</span> <b>${markup(`${mutant.file}:${mutant.line}`)}</b>
<span class="muted">${code(typableId(mutant.id))} ${outcomeOf(mutant)}${isKnown ? ", as in the baseline" : ""}</span></p>
${diffBlock(diff)}
<p>${rank.reasons.map(prose).join(" ")}</p>${witnessBlock(survivor)}
</article>`;
}

function survivorsPart(view: View): string {
  const blocks = view.survivors
    .toSorted((a, b) => Number(a.isKnown) - Number(b.isKnown))
    .slice(0, SURVIVORS.listed)
    .map(survivorBlock);
  if (blocks.length === 0) return "";
  const rest = blocks.slice(SURVIVORS.unfolded);
  return [
    `<h2>${survivorsHeading(view)}, most material first</h2>`,
    ...blocks.slice(0, SURVIVORS.unfolded),
    ...(rest.length > 0
      ? [`<details><summary>The next ${rest.length}</summary>`, ...rest, "</details>"]
      : []),
  ].join("\n");
}

function acceptedPart(view: View): string {
  const items = acceptedIn(view).map(
    ({ mutant, reason }) => `<li>${code(typableId(mutant.id))}: ${prose(reason)}</li>`,
  );
  if (items.length === 0) return "";
  return `<details><summary>${items.length} accepted</summary><ul>${items.join("\n")}</ul></details>`;
}

function notesPart({ gate, warnings, unchecked = [] }: View): string {
  const notes = [
    ...warnings.map((warning) => `<li class="warning">${prose(warning)}</li>`),
    ...unchecked.map(
      (each) =>
        `<li class="warning">Not checked: ${code(placeText(each))}: ${prose(each.reason)}.</li>`,
    ),
    ...(gate?.checks ?? []).map(
      ({ passed, message }) =>
        `<li class="${passed ? "passed" : "failed"}">${markup(message)}</li>`,
    ),
  ];
  return notes.length > 0 ? `<ul>${notes.join("\n")}</ul>` : "";
}

/** One page that needs no network. Its policy lets no script run but these two. */
export function htmlReport(view: View, json: string): string {
  const scripts = [read(createRequire(import.meta.url).resolve(VIEWER)), asset("page.js")];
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
<p class="muted">In ${markup(view.scope)}: ${tallyText(view.counts)}.</p>
${notesPart(view)}
${survivorsPart(view)}
${acceptedPart(view)}
</main>
<mutation-test-report-app title-postfix="mutsieve"></mutation-test-report-app>
<script type="application/json" id="report">${json.replaceAll("<", "\\u003c")}</script>
${scripts.map((script) => `<script>${script}</script>`).join("\n")}
</body>
</html>`;
}
