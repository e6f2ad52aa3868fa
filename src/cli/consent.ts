import type { Context } from "../model/context.js";
import { NotDisposableError } from "../model/errors.js";
import { confirm, printable } from "./terminal.js";

/** In a terminal, asks whether mutants may change what has stopped the work, and then starts again. */
export async function askingForConsent<T>(
  disposable: string[],
  context: Context,
  work: (disposable: string[]) => Promise<T>,
): Promise<T> {
  try {
    return await work(disposable);
  } catch (error) {
    const canAsk = process.stdin.isTTY && process.stdout.isTTY;
    if (!(error instanceof NotDisposableError && canAsk)) throw error;
    const more = error.entries.filter((entry) => !disposable.includes(entry));
    if (more.length === 0) throw error;
    context.onNotice?.(error.problem);
    const question = `May mutants change or delete what is in ${more.join(", ")}?`;
    if (!(await confirm(printable(question), context.signal))) throw error;
    context.onNotice?.("To be asked no more, list that as disposable under [tool.mutsieve].");
    return askingForConsent([...disposable, ...more], context, work);
  }
}
