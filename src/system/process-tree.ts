// What Linux tells of a running process. Elsewhere no process has children or is deadlocked.
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { listFolder } from "./files.js";

const CLOCK_TICKS = 100;
const FUTEX_CALLS: Record<string, number> = { x64: 202, arm64: 98 };
const FUTEX_PRIVATE = 128;

function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return ""; // It has ended, or is not ours to look at.
  }
}

const threadsOf = (pid: number) =>
  listFolder(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);

function childrenOf(pid: number): number[] {
  const lists = threadsOf(pid).map((thread) => read(`${thread}/children`));
  return lists.join(" ").split(" ").filter(Boolean).map(Number);
}

/** The CPU time that the running descendants of a process have used. */
export function childrenSeconds(pid: number): number {
  return childrenOf(pid).reduce((sum, child) => {
    const [user = 0, system = 0] =
      read(`${child}/stat`).split(") ").at(-1)?.split(" ").slice(11, 13).map(Number) ?? [];
    return sum + (user + system) / CLOCK_TICKS + childrenSeconds(child);
  }, 0);
}

function waitsForEver(thread: string): boolean {
  const [call, , operation = 0, , timeout] = read(`${thread}/syscall`).split(" ").map(Number);
  return call === FUTEX_CALLS[process.arch] && (operation & FUTEX_PRIVATE) !== 0 && timeout === 0;
}

/** Whether every thread waits on a lock with no time limit, and no child or alarm can wake one. */
export function isDeadlocked(pid: number): boolean {
  const threads = threadsOf(pid);
  if (threads.length === 0 || !threads.every(waitsForEver)) return false;
  const caught = BigInt(`0x${/^SigCgt:\s*(\w+)/m.exec(read(`${pid}/status`))?.[1] ?? 0}`);
  const hasAlarm = (caught >> BigInt(constants.signals.SIGALRM - 1)) & 1n;
  return !hasAlarm && childrenOf(pid).length === 0;
}
