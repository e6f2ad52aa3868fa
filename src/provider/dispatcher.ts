/** Node's `fetch` gives up on a server that is silent for this long. */
const FETCH_TIMEOUT_SECONDS = 300;
const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");

const withoutTimeouts = {
  dispatch: (options: object, handler: unknown) =>
    Reflect.get(globalThis, GLOBAL_DISPATCHER).dispatch(
      { ...options, headersTimeout: 0, bodyTimeout: 0 },
      handler,
    ),
};

/** The option with which `fetch` can wait that long. Gemini's SDK does the same for itself. */
export function dispatcherFor(timeoutSeconds: number): object {
  return timeoutSeconds > FETCH_TIMEOUT_SECONDS ? { dispatcher: withoutTimeouts } : {};
}
