import { expect, onTestFinished, test, vi } from "vitest";
import { ProgressDisplay } from "../../../src/cli/progress.js";

test.each([
  ["the wait before a stage had anything to count", {}, "Testing\n"],
  ["an earlier pass of the same stage", { done: 150, total: 201 }, "Testing 150/201\n"],
])("the time left does not count %s", (_, earlier, first) => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  const display = new ProgressDisplay({ write: (line) => lines.push(line) } as never);
  display.update({ stage: "Testing", ...earlier });
  vi.advanceTimersByTime(60_000);
  display.update({ stage: "Testing", done: 1, total: 701 });
  display.update({ stage: "Testing", done: 501, total: 701 });
  vi.advanceTimersByTime(10_000);
  display.update({ stage: "Testing", done: 601, total: 701 });
  expect(lines).toEqual([first, "Testing 1/701\n", "Testing 601/701, about 10 s left\n"]);
});

test("of two stages at once, one is shown until it ends or falls silent", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  const display = new ProgressDisplay({ write: (line) => lines.push(line) } as never);
  display.update({ stage: "Testing" });
  for (const done of [1, 2, 3]) {
    display.update({ stage: "Making", done, total: 3 });
    display.update({ stage: "Testing", done, total: 9 });
  }
  vi.advanceTimersByTime(10_000);
  display.update({ stage: "Making", done: 0, total: 5 });
  expect(lines).toEqual(["Testing\n", "Making 1/3\n", "Testing 3/9\n", "Making 0/5\n"]);
});

test("on a terminal, a notice takes the bar's place and no timer is left", () => {
  vi.useFakeTimers();
  vi.stubEnv("CI", "");
  vi.stubEnv("TERM", "xterm");
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  let written = "";
  const write = (text) => {
    written += text;
  };
  const display = new ProgressDisplay({ isTTY: true, write } as never);
  display.update({ stage: "Testing", done: 1, total: 4 });
  vi.advanceTimersByTime(100);
  expect(written).toContain(`Testing ${"█".repeat(6)}${"░".repeat(18)} 1/4`);
  display.say("Note");
  expect(written.endsWith("\x1b[2KNote\n")).toBe(true);
  expect(vi.getTimerCount()).toBe(0);
});
