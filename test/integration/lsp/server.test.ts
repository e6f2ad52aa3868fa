// One session of work on the demo. Each test goes on from the one before.
import { chmodSync, existsSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { withStore } from "../../../src/store/store.js";
import { Editor, eventually } from "../../support/editor.js";
import { Project } from "../../support/project.js";
import { copyOf } from "../../support/shop.js";

const SOURCE = "src/parcels/pricing.py";
const NEW_TESTS = "tests/test_pricing_mutants.py";
const [LOG, BOUNDARY, EXPRESS] = [10, 11, 20];
const [WARNING, HINT] = [2, 4];

let project: Project;
let editor: Editor;

const lenses = async () =>
  (await editor.ask("codeLens", SOURCE)).map(({ range, command }) => [
    range.start.line + 1,
    command.title,
  ]);

beforeAll(async () => {
  project = Project.fromFixture("demo");
  editor = await Editor.start(project);
  await editor.open(SOURCE);
});

afterAll(async () => expect(await editor.close()).toBe(0));

test("before any run, a source offers one, and nothing is written", async () => {
  expect(await lenses()).toEqual([[1, "Judge this file"]]);
  await editor.open("tests/test_pricing.py");
  expect(await editor.ask("codeLens", "tests/test_pricing.py")).toEqual([]);
  expect(existsSync(project.path(".mutsieve"))).toBe(false);
});

test("a run of the command shows as diagnostics, hovers and lenses", async () => {
  const { files } = await project.json("run");
  const { survivors } = await project.json("survivors");
  await eventually(() =>
    expect(
      editor.diagnostics[SOURCE].map(({ range, code }) => [range.start.line + 1, code]),
    ).toEqual(survivors.map(({ line, tier }) => [line, tier])),
  );
  const [{ range, severity, message }] = editor.gapsOn(SOURCE, BOUNDARY);
  expect([severity, editor.gapsOn(SOURCE, LOG)[0].severity]).toEqual([WARNING, HINT]);
  expect(message).toContain("No test notices `if weight > 10:`.");
  expect([range.start.character, range.end.character]).toEqual([14, 16]);
  const hover = await editor.hover(SOURCE, BOUNDARY);
  expect(hover).toContain("```diff\n- if weight >= 10:\n+ if weight > 10:\n```");
  expect(hover).toContain("- `tests/test_pricing.py::test_light_and_heavy_parcels`");
  expect(await editor.hover(SOURCE, 1)).toBeUndefined();
  const scores = (await lenses()).slice(1);
  expect(scores.map(([line]) => line)).toEqual([6, 16]);
  const killed = scores.map(([, title]) => Number(/%: (\d+) of/.exec(title)[1]));
  expect(killed[0] + killed[1]).toBe(files[0].counts.killed);
});

test("gaps follow their lines, and those of an edited function are marked", async () => {
  await editor.type(SOURCE, `# Prices.\n${project.read(SOURCE).replace("return 5", "return 6")}`);
  await eventually(() =>
    expect(editor.gapsOn(SOURCE, BOUNDARY + 1)).toMatchObject([
      { severity: HINT, message: expect.stringMatching(/^Edited since it was judged/) },
    ]),
  );
  expect(editor.gapsOn(SOURCE, EXPRESS + 1)).toMatchObject([{ severity: WARNING }]);
  expect((await lenses())[1]).toEqual([7, expect.stringContaining("edited")]);
  const [run, ...others] = await editor.actions(SOURCE, BOUNDARY + 1);
  expect([run.title, others.length]).toEqual(["Judge the mutants of fee", 1]);
  await editor.execute(run.command);
  expect(editor.messages.at(-1)).toBe(`${SOURCE} has unsaved changes.\nSave it, then judge it.`);
  await editor.type(SOURCE, project.read(SOURCE));
});

test("a job can be cancelled", async () => {
  await editor.finish(async () => {
    await editor.execute({ command: "mutsieve.kill", arguments: [{ uri: editor.uri(SOURCE) }] });
    const { token } = await eventually(() => {
      expect(editor.progress.at(-1).kind).toBe("report");
      return editor.progress.at(-1);
    });
    await editor.connection.sendNotification("window/workDoneProgress/cancel", { token });
  });
  expect(editor.created).toEqual({});
  expect(editor.messages.join()).not.toContain("Interrupted");
});

test("a gap's test comes as an edit, and saving it closes the gap", async () => {
  const before = project.snapshot();
  await editor.choose(SOURCE, BOUNDARY, "Find a witness");
  expect(await editor.hover(SOURCE, BOUNDARY)).toContain("`fee(10)` returns 5, but 2");
  await editor.choose(SOURCE, BOUNDARY, "Add a test that kills");
  expect(editor.created[NEW_TESTS]).toContain("assert fee(10) == 5");
  expect([editor.shown, project.snapshot()]).toEqual([[NEW_TESTS], before]);
  await editor.open(NEW_TESTS, editor.created[NEW_TESTS]);
  await editor.finish(() => editor.save(NEW_TESTS, editor.created[NEW_TESTS]));
  expect(editor.gapsOn(SOURCE, BOUNDARY)).toEqual([]);
  expect(editor.gapsOn(SOURCE, EXPRESS)).toMatchObject([
    { message: expect.stringMatching(/^No test notices/) },
  ]);
  expect(editor.progress.some(({ message }) => /: \d+ of \d+$/.test(message))).toBe(true);
});

test("an assertion comes as an edit of the test that runs the line", async () => {
  const other = new Project({
    "fees.py": "def fee(weight):\n    return -weight\n",
    "test_fees.py": "from fees import fee\n\n\ndef test_fee():\n    assert fee(3)\n",
  });
  await other.json("run");
  const second = await Editor.start(other);
  onTestFinished(async () => void (await second.close()));
  await second.open("fees.py");
  await second.choose("fees.py", 2, "Add the assertion");
  expect(second.created["test_fees.py"]).toMatch(/ assert fee\(3\)\n {4}assert fee\(3\) == -3\n$/);
  expect(other.read("test_fees.py")).not.toContain("-3");
});

test("a gap is accepted with a reason, and comes back when the file is removed", async () => {
  await editor.choose(SOURCE, EXPRESS, "Accept");
  expect(project.read("mutsieve-accepted.toml")).toContain("It behaves as the original does");
  expect(editor.gapsOn(SOURCE, EXPRESS)).toEqual([]);
  project.write({ "mutsieve-accepted.toml": "[[" });
  await eventually(() => expect(editor.messages.at(-1)).toMatch(/mutsieve-accepted.toml.*TOML/));
  project.write({ "mutsieve-accepted.toml": null });
  await eventually(() => expect(editor.gapsOn(SOURCE, EXPRESS)).toHaveLength(1));
});

test("a bad command is answered with its cause", async () => {
  await editor.execute({ command: "mutsieve.run", arguments: [{ uri: "untitled:1" }] });
  expect(editor.messages.at(-1)).toContain("untitled:1 is not an open source file.");
  await editor.execute({ command: "mutsieve.run", arguments: [{ uri: 7 }] });
  expect(editor.messages.at(-1)).toMatch(/^Bad input. uri: /);
});

test("opening a project shows ranked results, and starts no program of the project's", async () => {
  const clone = copyOf(project);
  clone.write({ ".venv/bin/python": `#!/bin/sh\ntouch '${clone.path("ran")}'\n` });
  chmodSync(clone.path(".venv/bin/python"), 0o755);
  await withStore(clone.root, (store) => {
    store.run.write({ ...store.run.read(), python: clone.path(".venv/bin/python") });
    store.database.exec("DELETE FROM ranks");
  });
  const plain = await Editor.start(clone, { capabilities: {} });
  onTestFinished(() => plain.close());
  await plain.open(SOURCE);
  await eventually(() =>
    expect(plain.gapsOn(SOURCE, EXPRESS)).toMatchObject([{ code: "material" }]),
  );
  expect(existsSync(clone.path("ran"))).toBe(false);
  const titles = (await plain.actions(SOURCE, EXPRESS)).map(({ title }) => title);
  expect(titles).toContainEqual(
    expect.stringMatching(/^Accept .*: The difference does not matter$/),
  );
});

test("with --judge-on-save, a saved test is judged; without it, nothing runs", async () => {
  const tests = "tests/test_pricing.py";
  const text = `${project.read(tests)}\n\ndef test_express():\n    assert total([3], True) == 4\n`;
  const jobs = editor.progress.length;
  await editor.save(tests, text);
  await eventually(async () =>
    expect(await editor.hover(SOURCE, EXPRESS)).toContain(
      `Changed since the last run: \`${tests}\``,
    ),
  );
  expect(editor.progress).toHaveLength(jobs);
  const eager = await Editor.start(project, { args: ["--judge-on-save", "--stdio"] });
  onTestFinished(() => eager.close());
  for (const path of [SOURCE, tests]) await eager.open(path);
  await eager.finish(() => eager.save(tests, text));
  expect([eager.gapsOn(SOURCE, EXPRESS), eager.messages]).toEqual([[], []]);
});

test("a function's lens judges that function, and closing the file clears its gaps", async () => {
  const { command } = (await editor.ask("codeLens", SOURCE)).at(-1);
  await editor.finish(() => editor.execute(command));
  await eventually(() => expect(editor.messages.at(-1)).toBe("100.0%: 7 of 7 mutants detected."));
  await editor.tell("didClose", SOURCE);
  await eventually(() => expect(editor.diagnostics[SOURCE]).toEqual([]));
});
