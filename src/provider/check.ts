import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { Model } from "./model.js";
import type { ModelInput } from "./settings.js";

/** Whether the model that is set can be used. A run needs none, so a fault is only a warning. */
export async function modelCheck(
  input: ModelInput,
  context: Context,
): Promise<{ status: "ok" | "warning"; detail: string; fix?: string }> {
  try {
    const described = await Model.optional(input, context)?.check();
    return { status: "ok", detail: described ?? "none is set, so no code is sent anywhere" };
  } catch (error) {
    throwIfAborted(context.signal);
    if (!(error instanceof MutsieveError)) throw error;
    return { status: "warning", detail: error.problem, fix: error.fix };
  }
}
