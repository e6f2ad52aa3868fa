import { execa } from "execa";
import { expect, test } from "vitest";
import { childrenSeconds, isDeadlocked } from "../../../src/system/process-tree.js";
import { python } from "../../support/project.js";

const WAIT = "threading.Event().wait";
const isLinux = process.platform === "linux";

/** Gives `look` the id of a Python process that has printed a line and gone on to `code`. */
async function withPython(setUp, code, look) {
  const script = `import signal, subprocess, sys, threading\n${setUp}\nprint(flush=True)\n${code}`;
  const child = execa(python("bare"), ["-c", script], { reject: false, detached: true });
  await new Promise((resolve) => child.stdout.once("data", resolve));
  try {
    await look(child.pid);
  } finally {
    process.kill(-child.pid, "SIGKILL");
    await child;
  }
}

test.each([
  ["every thread waits with no limit", `threading.Thread(target=${WAIT}).start()`, "", true],
  ["it waits with a limit", "", "600", false],
  [
    "another thread waits with a limit",
    `threading.Thread(target=${WAIT}, args=[600]).start()`,
    "",
    false,
  ],
  ["an alarm may end the wait", "signal.signal(signal.SIGALRM, print)", "", false],
  ["a child may end the wait", "subprocess.Popen(['sleep', '600'])", "", false],
])("%s", (_, setUp, limit, expected) =>
  withPython(setUp, `${WAIT}(${limit})`, async (pid) => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    await expect.poll(() => isDeadlocked(pid), { timeout: 20_000 }).toBe(expected && isLinux);
  }),
);

test("the time of a child that loops is counted", () =>
  withPython("", "subprocess.run([sys.executable, '-c', 'while True: pass'])", (pid) =>
    expect.poll(() => childrenSeconds(pid) > 0.1, { timeout: 20_000 }).toBe(isLinux),
  ));
