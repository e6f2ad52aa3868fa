const PAGE = 20;
/** The place of a reader who is at the filters, and at no gap yet. */
const FILTERS = "filters";

async function copyTest({ currentTarget: button }) {
  const test = button.closest(".test").querySelector("pre");
  const label = button.textContent;
  try {
    await navigator.clipboard.writeText(`${test.textContent}\n`);
    button.textContent = "Copied";
  } catch {
    // A page that a CI server sends over plain HTTP has no clipboard.
    getSelection().selectAllChildren(test);
    button.textContent = "Selected: copy it now";
  }
  button.disabled = true;
  setTimeout(() => Object.assign(button, { textContent: label, disabled: false }), 2000);
}

/** The list of gaps, with its filters. Their state is in the address. */
class GapList {
  constructor(form) {
    this.form = form;
    this.tiers = [...form.querySelectorAll("[name=tier]")];
    this.more = document.getElementById("more");
    this.gaps = [...document.querySelectorAll("main article")].map((element) => ({
      element,
      text: element.textContent.toLowerCase(),
      hasTest: element.querySelector(".test") !== null,
    }));
    form.addEventListener("input", () => this.refilter());
    form.addEventListener("submit", (event) => event.preventDefault());
    // The source browser takes "/" from anywhere, to open its list of files.
    form.addEventListener("keydown", (event) => event.key === "/" && event.stopPropagation());
    form.elements.clear.addEventListener("click", () => {
      form.reset();
      this.refilter();
      form.elements.text.focus();
    });
    this.more.addEventListener("click", () => {
      const next = this.matching[this.shown];
      this.show(this.shown + PAGE);
      address.update({ ...this.state(), gap: next.element.dataset.id, mutant: "" });
      next.element.focus();
    });
  }

  filters() {
    const { text, file, tested } = this.form.elements;
    const hidden = this.tiers.filter(({ checked }) => !checked).map(({ value }) => value);
    return { text: text.value, file: file.value, hide: hidden.join(), tested: tested.checked };
  }

  state() {
    return { ...this.filters(), shown: this.shown > PAGE && this.shown };
  }

  restore(parameters) {
    const { text, file, tested } = this.form.elements;
    text.value = parameters.get("text") ?? "";
    file.value = parameters.get("file");
    // An address may come from an earlier report, which had other files.
    if (file.selectedIndex < 0) file.value = "";
    tested.checked = parameters.has("tested");
    const hidden = parameters.get("hide")?.split(",") ?? [];
    for (const tier of this.tiers) tier.checked = !hidden.includes(tier.value);
    this.show(Math.max(PAGE, Number(parameters.get("shown")) || 0));
  }

  refilter() {
    this.show(PAGE);
    address.update({ ...this.state(), gap: FILTERS, mutant: "" });
  }

  show(count) {
    const filters = this.filters();
    const words = filters.text.toLowerCase().split(/\s+/);
    this.matching = this.gaps.filter(
      ({ element: { dataset }, text, hasTest }) =>
        !filters.hide.split(",").includes(dataset.tier) &&
        (filters.file === "" || filters.file === dataset.file) &&
        (hasTest || !filters.tested) &&
        words.every((word) => text.includes(word)),
    );
    const visible = new Set(this.matching.slice(0, count));
    for (const gap of this.gaps) gap.element.hidden = !visible.has(gap);
    this.shown = visible.size;
    const left = this.matching.length - this.shown;
    this.form.querySelector("output").value = `${this.matching.length} of ${this.gaps.length}`;
    this.form.elements.clear.disabled = !Object.values(filters).some(Boolean);
    this.more.hidden = left === 0;
    this.more.textContent = `Show more (${left} left)`;
    document.getElementById("no-match").hidden = this.shown > 0;
  }

  /** Scrolls to a gap and gives it the focus, or else scrolls to the filters. */
  reveal(id) {
    const index = this.matching.findIndex(({ element }) => element.dataset.id === id);
    if (index >= this.shown) this.show(index + 1);
    if (index >= 0) this.matching[index].element.focus();
    else this.form.scrollIntoView({ block: "nearest" });
  }
}

/** Links a survivor to its line. The step that is left records the gap, for Back to return to. */
function linkToSource(link, route) {
  const aim = () => {
    link.href = address.with({ ...list.state(), gap: "", mutant: link.dataset.id }, route);
  };
  aim();
  // A link can also be copied, or opened in another tab.
  link.addEventListener("pointerdown", aim);
  link.addEventListener("click", () => {
    address.update({ ...list.state(), gap: link.closest("article").dataset.id, mutant: "" });
    aim();
  });
}

const form = document.getElementById("filters");
const list = form ? new GapList(form) : undefined;
for (const button of document.querySelectorAll(".copy")) button.addEventListener("click", copyTest);
viewer.routes.then((routes) => {
  for (const link of document.querySelectorAll("a[data-id]"))
    linkToSource(link, routes.get(link.dataset.id));
});

address.follow((isLink) => {
  const { route, parameters } = address.read();
  // The source browser's links know nothing of the filters, which stay as they are.
  if (!isLink) list?.restore(parameters);
  address.update(list?.state() ?? {});
  viewer.followSelection();
  if (parameters.has("gap")) list?.reveal(parameters.get("gap"));
  else if (isLink || parameters.has("mutant") || route !== "mutant")
    viewer.show(parameters.get("mutant"));
});
