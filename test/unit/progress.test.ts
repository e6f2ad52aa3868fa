import { expect, onTestFinished, test, vi } from "vitest";
import { ProgressDisplay } from "../../src/cli/progress.js";

test("the time left does not count the wait before a stage had anything to count", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  const display = new ProgressDisplay({ write: (line) => lines.push(line) } as never);
  display.update({ stage: "Testing" });
  vi.advanceTimersByTime(60_000);
  display.update({ stage: "Testing", done: 1, total: 201 });
  vi.advanceTimersByTime(10_000);
  display.update({ stage: "Testing", done: 101, total: 201 });
  expect(lines).toEqual(["Testing\n", "Testing 1/201\n", "Testing 101/201, about 10 s left\n"]);
});
