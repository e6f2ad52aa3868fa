import { expect, onTestFinished, test, vi } from "vitest";
import { printable, styleFor } from "../../../src/cli/terminal.js";

test("the source's escape characters are written out, and our own colours stay", () => {
  vi.stubEnv("FORCE_COLOR", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const line = styleFor(process.stdout).paint("red", '- a * "\x1b[8m\x1b[31m\x9b\u202e"');
  expect(printable(`${line}\n\tb`)).toBe(
    '\x1b[31m- a * "\\x1b[8m\\x1b[31m\\x9b\\u202e"\x1b[39m\n\tb',
  );
});
