// Draws the README's picture from the built command's output on a copy of the demo project.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { markup } from "../dist/report/escape.js";
import { COMMAND, REPOSITORY, run, scratchFolder } from "./commands.mjs";

/** Each command, and how many of its first lines are shown. */
const SESSION = [
  ["run", 7],
  ["explain fee__mutmut_12", 5],
  ["kill", 4],
];
const COLUMNS = 100;
const [CHARACTER, LINE, MARGIN] = [8.43, 20, 20];
/** By the terminal's code for bold, dim, red, green, yellow and cyan. */
const STYLES = {
  1: 'font-weight="bold"',
  2: 'fill="#9198a1"',
  31: 'fill="#ff7b72"',
  32: 'fill="#56d364"',
  33: 'fill="#d29922"',
  36: 'fill="#79c0ff"',
};
const ESCAPE = "\x1b[";

function spans(line) {
  const [plain, ...painted] = line.split(ESCAPE);
  const parts = painted.map((part) => {
    const [, code, text] = /^(\d+)m(.*)/.exec(part);
    return STYLES[code] ? `<tspan ${STYLES[code]}>${markup(text)}</tspan>` : markup(text);
  });
  return markup(plain) + parts.join("");
}

/** The long lines have no colour, so their length is their width. */
function wrapped(line) {
  if (line.includes(ESCAPE) || line.length <= COLUMNS) return [line];
  const end = line.lastIndexOf(" ", COLUMNS);
  return [line.slice(0, end), ...wrapped(`   ${line.slice(end)}`)];
}

const cwd = scratchFolder("picture-");
const filter = (path) => !path.endsWith(".mutsieve");
cpSync(join(REPOSITORY, "fixtures/demo"), cwd, { recursive: true, filter });
const env = { FORCE_COLOR: "1", NO_COLOR: undefined };
const lines = [];
for (const [command, shown] of SESSION) {
  const { stdout } = await run([process.execPath, COMMAND, ...command.split(" ")], { cwd, env });
  const output = stdout.split("\n").slice(0, shown).flatMap(wrapped);
  lines.push(`${ESCAPE}2m$ ${ESCAPE}1mmutsieve ${command}`, ...output, `${ESCAPE}2m…`, "");
}
lines.pop();

const [width, height] = [COLUMNS * CHARACTER + 2 * MARGIN, lines.length * LINE + 2 * MARGIN];
const rows = lines.map(
  (line, row) =>
    `<text x="${MARGIN}" y="${MARGIN + 14 + row * LINE}" xml:space="preserve">${spans(line)}</text>`,
);
writeFileSync(
  join(REPOSITORY, "docs/demo.svg"),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>mutsieve on the demo project</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#e6edf3">
${rows.join("\n")}
</g>
</svg>
`,
);
