import { expect, test } from "vitest";
import { Placement } from "../../../src/lsp/placement.js";
import { SourceText } from "../../../src/model/source-text.js";

const OLD = "def a():\n    return '🎈' + 1\n\ndef b():\n    return 2\n";

/** Where the mutant of `code` is marked in `now`: its line from 1, and the text. */
function marked(old, code, now) {
  const [source, start] = [new SourceText(old), old.indexOf(code)];
  const mutant = { line: source.position(start).line, start, end: start + code.length };
  const range = new Placement(source, now).rangeOf(mutant);
  const line = now.split(/\r?\n/)[range.start.line];
  return [range.start.line + 1, line.slice(range.start.character, range.end.character)];
}

test.each([
  ["nothing changed", OLD, "1", OLD, [2, "1"]],
  ["lines were added above", OLD, "2", `import os\n\n${OLD}`, [7, "2"]],
  ["a function was removed above", OLD, "2", OLD.slice(OLD.indexOf("def b")), [2, "2"]],
  ["its line was edited", OLD, "2", OLD.replace("2", "20"), [5, "return 20"]],
  ["everything was removed", OLD, "2", "", [1, ""]],
  ["it spans lines", OLD, "1\n\ndef", OLD, [2, "1"]],
  ["the editor hides a mark and CRLF", "\ufeffx = 1\r\ny = 2\r\n", "1", "x = 1\ny = 2\n", [1, "1"]],
])("a mutant is found when %s", (_, old, code, now, place) =>
  expect(marked(old, code, now)).toEqual(place),
);

test("a line put into a function edits it, and no other", () => {
  const placement = new Placement(new SourceText(OLD), OLD.replace("():\n", "():\n    pass\n"));
  expect([placement.isEdited(1, 2), placement.isEdited(4, 5)]).toEqual([true, false]);
});

test("a file that was rewritten counts as edited throughout", () => {
  const placement = new Placement(new SourceText(OLD), "x = 1\n".repeat(5000));
  expect([placement.isEdited(4, 5), placement.lineRange(5).start.line]).toEqual([true, 4]);
});
