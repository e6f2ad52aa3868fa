import type { CleanResult } from "../operations/clean.js";
import type { DoctorResult } from "../operations/doctor.js";
import type { TestResult } from "../operations/test.js";
import { indented, paragraphs, type Style } from "./style.js";

const COLOURS = { ok: "green", warning: "yellow", problem: "red" } as const;

export function doctorText({ ok, checks }: DoctorResult, style: Style): string {
  const lines = checks.map(({ name, status, detail, fix }) => {
    const line = `${style.paint(COLOURS[status], status.padEnd(7))}  ${name.padEnd(8)} ${detail}`;
    return fix ? `${line}\n${indented(`Fix: ${fix}`, " ".repeat(9))}` : line;
  });
  return paragraphs(lines, ok && `Ready. Next: ${style.step("run", "run_mutmut")}.`);
}

export function testText(
  { ok, passed, failed, skipped, failures, seconds }: TestResult,
  style: Style,
): string {
  return paragraphs(
    ...failures.map(
      ({ test, message }) =>
        `${style.paint("red", `FAILED ${test}`)}\n${indented(message.trimEnd())}`,
    ),
    style.paint(
      ok ? "green" : "red",
      `${passed} passed, ${failed} failed, ${skipped} skipped in ${seconds.toFixed(1)} s.`,
    ),
  );
}

export function cleanText({ removed, kept }: CleanResult): string {
  const lines = [
    ...removed.map((path) => `Removed ${path}`),
    ...kept.map((path) => `Kept ${path}, which is not recognisably mutsieve's or mutmut's.`),
  ];
  return lines.join("\n") || "There was nothing to remove.";
}
