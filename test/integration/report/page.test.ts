// A reader's tasks on the HTML report, in Chromium, with the keyboard where a reader would use it.
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { launchBrowser } from "../../support/browser.js";
import { Project } from "../../support/project.js";

const RATES = Array.from({ length: 24 }, (_, n) => `def rate_${n}(a):\n    return -a\n`);
const NOTE = "leave it at the door, ".repeat(18);
const FILES = {
  "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
  "shop/__init__.py": "",
  "shop/rates.py": RATES.join("\n\n"),
  "shop/why?.py": "def odd(a):\n    return -a\n",
  "shop/web/orders.py": `
    from types import SimpleNamespace

    STATUS = {False: 201, True: 422}


    def post(note, count):
        return SimpleNamespace(status_code=STATUS[count is None], left=-count)
  `,
  "tests/test_orders.py": `
    from shop.web.orders import post


    def test_post():
        assert post("${NOTE}", 3).left == -3
  `,
};

let [browser, page, url, errors] = [];

beforeAll(async () => {
  const project = new Project(FILES);
  [browser] = await Promise.all([launchBrowser(), project.json("run")]);
  await project.json("explain", "post__mutmut_1");
  await project.json("report", "--format", "html", "--output", project.path("report.html"));
  url = pathToFileURL(project.path("report.html")).href;
});
afterAll(() => browser.close());

beforeEach(async () => {
  const viewport = { width: 1000, height: 700 };
  page = await browser.newPage({ offline: true, viewport, reducedMotion: "reduce" });
  errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
});
afterEach(async () => {
  await page.close();
  expect(errors).toEqual([]);
});

const poll = (read) => expect.poll(read, { timeout: 20_000 });
const gaps = () => page.locator("main article:visible");
const count = () => page.getByLabel("Gaps that match").textContent();
const searchBox = () => page.getByLabel("Search the gaps");
const focusedGap = () => page.evaluate(() => document.activeElement.dataset.id);
const isInWindow = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  });

async function search(text) {
  await searchBox().click();
  await page.keyboard.type(text);
}

async function expectSelected(id, code) {
  await poll(() => page.locator("mte-drawer-mutant [slot=header]").textContent()).toContain(id);
  await poll(() => page.locator("tr.diff-old").textContent()).toContain(code);
  await poll(() => isInWindow(page.locator("tr.diff-old"))).toBe(true);
}

test("a gap leads to its selected mutant, a reload stays there, and Back returns", async () => {
  const id = "shop.rates.rate_17__mutmut_1";
  await search("rates");
  await page.getByRole("link", { name: "shop/rates.py:70" }).press("Enter");
  await expectSelected(id, "return -a");
  await page.reload();
  await expectSelected(id, "return -a");
  await page.goBack();
  await poll(focusedGap).toBe(id);
  await poll(() => isInWindow(page.locator(`article[data-id="${id}"]`))).toBe(true);
  expect(await searchBox().inputValue()).toBe("rates");
  await page.goForward();
  await expectSelected(id, "return -a");

  await page.getByRole("button", { name: "Select next mutant" }).click();
  const shared = page.url();
  await page.goto("about:blank");
  await page.goto(shared);
  await expectSelected("shop.rates.rate_18__mutmut_1", "return -a");
});

test("opening a file scrolls to it, and keeps the filters", async () => {
  await search("rate_");
  await page.locator("h1").first().click();
  await page.keyboard.press("/");
  await page.keyboard.type("web/orders");
  await page.keyboard.press("Enter");
  await poll(() => isInWindow(page.locator("mte-file tr.line").first())).toBe(true);
  await page.reload();
  await poll(() => isInWindow(page.locator("mte-file tr.line").first())).toBe(true);
  expect(await count()).toBe("24 of 26");
});

test("the search takes a slash; filters are counted, outlast a reload and clear at once", async () => {
  expect([await count(), await page.evaluate(() => scrollY)]).toEqual(["26 of 26", 0]);
  await search("shop/rates.py rate_1");
  expect(await searchBox().inputValue()).toBe("shop/rates.py rate_1");
  expect(await page.locator("dialog[open]").count()).toBe(0);
  expect([await count(), await gaps().count()]).toEqual(["11 of 26", 11]);
  await page.getByLabel("File", { exact: true }).selectOption("shop/rates.py");
  await page.getByLabel("only with a test").press("Space");
  await page.getByRole("checkbox", { name: "material" }).press("Space");
  const state = () =>
    page.evaluate(() => [...new FormData(document.getElementById("filters"))].join(" "));
  await page.reload();
  expect(await state()).toBe("text,shop/rates.py rate_1 file,shop/rates.py tested,on");
  expect(await page.getByText("No gap matches.").isVisible()).toBe(true);
  await page.getByRole("button", { name: "Clear the filters" }).press("Enter");
  await page.reload();
  expect([await state(), await count()]).toEqual(["text, file, tier,material", "26 of 26"]);
});

test("Show more moves the focus to the first new gap, and a reload returns there", async () => {
  expect(await gaps().count()).toBe(20);
  await page.getByRole("button", { name: "Show more" }).press("Enter");
  const first = await gaps().nth(20).getAttribute("data-id");
  expect([await gaps().count(), await focusedGap()]).toEqual([26, first]);
  await page.reload();
  await poll(focusedGap).toBe(first);
  await page.keyboard.press("Tab");
  expect(await page.locator("a:focus").getAttribute("data-id")).toBe(first);
});

/** WCAG's ratio between an element's text and what is behind it. It runs in the page. */
function contrastOf(element) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const luminance = (...layers) => {
    for (const layer of layers) {
      canvas.fillStyle = layer;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const { color, backgroundColor } = getComputedStyle(element);
  const behind = luminance(getComputedStyle(document.body).backgroundColor, backgroundColor);
  return Math.max(luminance(color) / behind, behind / luminance(color));
}

test("scores can be read in both themes", async () => {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await poll(() => page.locator("body").getAttribute("data-theme")).toBe(colorScheme);
    const scores = await page
      .locator("td.font-bold")
      .getByText(/\.\d\d$/)
      .locator("..")
      .all();
    expect(scores.length).toBeGreaterThan(1);
    for (const score of scores) await poll(() => score.evaluate(contrastOf)).toBeGreaterThan(4.5);
  }
});

test("both halves give a mutant the same name, status and path", async () => {
  await search("why?");
  expect(await gaps().textContent()).toContain("No test runs line 2.");
  const heading = await gaps().locator("h3").textContent();
  expect(heading).toMatch(/shop\/why\?.py:2\sshop.why\?.odd__mutmut_1 no coverage/);
  await gaps().getByRole("link").click();
  await expectSelected("shop.why?.odd__mutmut_1 NoCoverage", "return -a");
  const path = await page.locator("mte-breadcrumb li").allInnerTexts();
  expect(path.map((each) => each.trim())).toEqual(["All files", "shop", "why\uff1f.py"]);
  expect(await page.locator("main p").first().textContent()).toContain("25 no coverage");
  expect(await page.getByRole("columnheader", { name: "No coverage" }).count()).toBe(1);
});

test("a long witness is whole, and has its test's names", async () => {
  await page.getByLabel("only with a test").check();
  const call = `response = post("${NOTE}", 3)`;
  expect(await gaps().locator(".test pre").textContent()).toContain(call);
  expect(await gaps().locator("p").first().textContent()).toBe(
    `After ${call}, response.status_code is 201, but None with this mutant.`,
  );
});
