const PAGE = 20;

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

function filterGaps(form) {
  const paging = document.getElementById("paging");
  const [status, more] = paging.children;
  const gaps = [...document.querySelectorAll("main article")].map((element) => ({
    element,
    text: element.textContent.toLowerCase(),
    hasTest: element.querySelector(".test") !== null,
  }));
  let shown = 0;

  function show(count) {
    const chosen = new FormData(form);
    const [tiers, file] = [chosen.getAll("tier"), chosen.get("file")];
    const words = chosen.get("text").toLowerCase().split(/\s+/);
    const matching = gaps.filter(
      ({ element: { dataset }, text, hasTest }) =>
        tiers.includes(dataset.tier) &&
        (file === "" || file === dataset.file) &&
        (hasTest || !chosen.has("tested")) &&
        words.every((word) => text.includes(word)),
    );
    const visible = new Set(matching.slice(0, count));
    for (const gap of gaps) gap.element.hidden = !visible.has(gap);
    shown = visible.size;
    status.textContent = shown > 0 ? `Showing ${shown} of ${matching.length}.` : "No gap matches.";
    more.hidden = shown === matching.length;
  }

  form.addEventListener("input", () => show(PAGE));
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => show(shown + PAGE));
  paging.hidden = false;
  show(PAGE);
}

for (const button of document.querySelectorAll(".copy")) button.addEventListener("click", copyTest);
for (const form of document.querySelectorAll("#filters")) filterGaps(form);
