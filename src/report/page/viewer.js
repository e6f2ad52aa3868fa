// Fits the source browser, mutation-testing-elements, to the rest of the page.
const app = document.createElement("mutation-test-report-app");

/** Its own colours for scores are the same in both themes, and too faint in one or the other. */
const SCORE_COLOURS = { "red-700": "bad", "yellow-600": "warn", "green-700": "good" };

function followTheme() {
  document.body.dataset.theme = app.theme;
  document.body.style.backgroundColor = app.themeBackgroundColor;
}

/**
 * The viewer cannot open a file with % or ? in its name, so full-width ones stand in. It also drops
 * the folders that all paths share. A slash before one path leaves none, so gaps and files agree.
 */
function openable(files) {
  const standIn = (path) => path.replaceAll("%", "\uff05").replaceAll("?", "\uff1f");
  return Object.fromEntries(
    Object.entries(files).map(([path, file], index) => [(index ? "" : "/") + standIn(path), file]),
  );
}

/**
 * The viewer takes the whole fragment for its route, and replaces one that it cannot read. It is
 * given only its own part, from before it is in the page.
 */
function hideParameters() {
  const { get, set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(app), "path");
  Object.defineProperty(app, "path", {
    get,
    set() {
      const path = address.read().route.split("/").filter(Boolean).map(decodeURIComponent);
      if (path.join("/") !== app.path.join("/")) set.call(app, path);
    },
  });
}

/** Each mutant's id, with the route of its file. */
function routesIn({ file, childResults }, route) {
  if (file) return file.mutants.map(({ id }) => [id, route]);
  return childResults.flatMap((each) =>
    routesIn(each, `${route}/${encodeURIComponent(each.name)}`),
  );
}

/** Waits until the viewer has drawn its route. Returns the element of the open source file. */
async function drawnFile() {
  await app.updateComplete;
  const view = app.shadowRoot.querySelector("mte-mutant-view");
  await view?.updateComplete;
  const file = view?.shadowRoot.querySelector("mte-file");
  await file?.updateComplete;
  // Its filters choose the mutants to draw, in an update of their own.
  await file?.shadowRoot.querySelector("mte-state-filter").updateComplete;
  await file?.updateComplete;
  return file;
}

function recordSelection({ detail: { selected, mutant } }) {
  address.update({ gap: "", mutant: selected && mutant.id });
}

const report = JSON.parse(document.getElementById("report").textContent);
for (const mutant of Object.values(report.files).flatMap(({ mutants }) => mutants))
  mutant.mutatorName = mutant.id;
app.addEventListener("theme-changed", followTheme);
hideParameters();
app.report = { ...report, files: openable(report.files), testFiles: openable(report.testFiles) };
Object.assign(app, { titlePostfix: "mutsieve", tabIndex: -1 });
document.querySelector("main").after(app);
// All of the viewer's elements share this sheet.
const sheet = app.shadowRoot.adoptedStyleSheets.at(-1);
for (const [theirs, ours] of Object.entries(SCORE_COLOURS))
  sheet.insertRule(`td.text-${theirs} { color: var(--${ours}) }`, sheet.cssRules.length);

globalThis.viewer = {
  routes: app.updateComplete.then(
    () => new Map(routesIn(app.rootModel.systemUnderTestMetrics, "mutant")),
  ),

  /** Scrolls to the mutant `id` and selects it, or else to the top of what is open. */
  async show(id) {
    const file = await drawnFile();
    const dot = id && file?.shadowRoot.querySelector(`svg[data-mutant-id="${CSS.escape(id)}"]`);
    if (dot && file.selectedMutant?.id !== id)
      dot.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    if (dot) dot.scrollIntoView({ block: "center" });
    else app.scrollIntoView();
    app.focus({ preventScroll: true });
  },

  async followSelection() {
    (await drawnFile())?.addEventListener("mutant-selected", recordSelection);
  },
};
