import { execa } from "execa";
import { expect, vi } from "vitest";

export const PATIENTLY = { timeout: 120_000, interval: 50 };

/** The command lines of the running processes that mention `text`. */
export async function processesMentioning(text) {
  const { stdout } = await execa("ps", ["-eww", "-o", "args"]);
  return stdout.split("\n").filter((line) => line.includes(text));
}

/** Every process of a working copy has the project's folder name in its interpreter's path. */
export function expectNoProcessLeft(name) {
  return vi.waitFor(async () => expect(await processesMentioning(name)).toEqual([]), PATIENTLY);
}

export function uniqueName() {
  return `p${crypto.randomUUID().slice(0, 8)}`;
}
