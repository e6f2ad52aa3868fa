import { expect, test } from "vitest";
import { readMutmutSettings, settingsNotices } from "../../../src/project/mutmut-settings.js";
import { Project } from "../../support/project.js";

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
