/**
 * The page's state, in the address: `#ROUTE?PARAMETERS`. The route is the source browser's. The
 * parameters are the filters, and a place: `gap` or `mutant`.
 */
globalThis.address = {
  read() {
    const [, route, query] = /^#?([^?]*)\??(.*)/.exec(location.hash);
    return { route: route || "mutant", parameters: new URLSearchParams(query) };
  },

  /** The present address with some parameters changed. An empty value removes one. */
  with(changes, route = this.read().route) {
    const { parameters } = this.read();
    for (const [name, value] of Object.entries(changes)) {
      if (value) parameters.set(name, value);
      else parameters.delete(name);
    }
    return `#${route}${parameters.size > 0 ? "?" : ""}${parameters}`;
  },

  /** Adds no step to the history. The state marks the step as one that has been visited. */
  update(changes) {
    history.replaceState("visited", "", this.with(changes));
  },

  /** Calls `listener` now and at each step. `isLink`: a link of the source browser led here. */
  follow(listener) {
    const isNew = () => history.state === null;
    addEventListener("hashchange", () => listener(isNew() && !location.hash.includes("?")));
    listener(false);
  },
};
