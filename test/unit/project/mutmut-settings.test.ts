import { execa } from "execa";
import { expect, test } from "vitest";
import { readMutmutSettings, settingsNotices } from "../../../src/project/mutmut-settings.js";
import { readProjectFiles } from "../../../src/project/project.js";
import { Project, python } from "../../support/project.js";

test("each setting that a run leaves out is named", () => {
  const { root } = new Project({
    "setup.cfg":
      "[mutmut]\nrunner = nose\nmax_stack_depth = 3\ndisable_mutation_types = number, or_test\n",
    "mutmut_config.py": "",
  });
  const settings = readMutmutSettings(root);
  const ignored = expect.stringContaining(
    ": runner, mutmut_config.py, or_test in disable_mutation_types.",
  );
  expect(settings.generation.disable_mutation_types).toEqual(["number"]);
  expect(settingsNotices(settings, "fast", true)).toEqual([
    "Only `--runner mutmut` applies mutmut's max_stack_depth.",
    ignored,
  ]);
  expect(settingsNotices(settings, "mutmut", false)).toEqual([ignored]);
  expect(settingsNotices(settings, "mutmut", true)).toEqual([]);
});

test("a comment or quotes that setup.cfg takes for part of a value are named", () => {
  const { root } = new Project({
    "setup.cfg": [
      "[mutmut]",
      "# Ours",
      'only_mutate = "shop/*"',
      "do_not_mutate =\n  gen.py\n  old.py  # soon gone",
      "do_not_mutate_patterns = pass  # noqa",
      "timeout_multiplier =",
    ].join("\n"),
  });
  const settings = readMutmutSettings(root);
  expect(settings.timeoutMultiplier).toBeUndefined();
  expect(settingsNotices(settings, "fast", false)).toEqual([
    expect.stringContaining("Remove them from only_mutate, do_not_mutate."),
  ]);
});

test("every setting of the newest mutmut is known, and a mistyped one is named", async () => {
  const show =
    "import inspect, mutmut.configuration as c; print(inspect.getsource(c._load_config))";
  const { stdout } = await execa(python("mutmut-newest"), ["-c", show]);
  const keys = [...stdout.matchAll(/\bs\(\s*"(\w+)"/g)].map(([, key]) => key);
  expect(keys.length).toBeGreaterThan(30);
  const lines = [...keys, "source_path"].map(
    (key) => `${key} = ${key === "process_isolation" ? "fork" : ""}`,
  );
  const { root } = new Project({ "setup.cfg": ["[mutmut]", ...lines].join("\n") });
  const { ignored, unapplied } = readMutmutSettings(root);
  expect(ignored).toEqual(["source_path"]);
  expect(unapplied).toEqual(
    expect.arrayContaining(["preload_modules", "cache_invalidation_files"]),
  );
});

test("process_isolation chooses new processes, unless a runner is set", () => {
  const read = (isolation, more = "") =>
    readProjectFiles(
      new Project({
        "pyproject.toml": `[tool.mutmut]\nprocess_isolation = "${isolation}"\n${more}`,
      }).root,
    );
  const runners = ["fork", "forkserver", "spawn"].map((each) => read(each).settings.runner);
  expect(runners).toEqual([undefined, "fresh", "fresh"]);
  const { settings, mutmutSettings } = read("spawn", '[tool.mutsieve]\nrunner = "fast"');
  expect(settingsNotices(mutmutSettings, settings.runner, false)).toEqual([
    "The fast runner forks, whatever mutmut's process_isolation says.",
  ]);
  expect(() => read("thread")).toThrow("one of fork, forkserver, spawn");
});
