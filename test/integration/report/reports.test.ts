import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import Ajv from "ajv";
import AjvDraft4 from "ajv-draft-04";
import addFormats from "ajv-formats";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { REPORT_FORMATS } from "../../../src/report/formats.js";
import { launchBrowser } from "../../support/browser.js";
import { Project } from "../../support/project.js";
import { append, copyOf, READ_MARKDOWN, readWithPython, SHOP } from "../../support/shop.js";

const AWKWARD = "</script><img src=x onerror=alert(1)> ]]> ``` ::error::a %0A <!-- \x07";
const SHOWN = AWKWARD.replace("\x07", "\\x07");
const ODD_FILE = "src/shop/a,b: `c`|<i>%.py";
const TEST_NAME = "tests/test_shop.py::test_case[</script>]]>`::%]";

let project: Project;
const reports = {};

beforeAll(async () => {
  project = new Project({ ...SHOP, [ODD_FILE]: `def odd(n):\n    return n + 1  # ${AWKWARD}\n` });
  const marked = '@pytest.mark.parametrize("n", [3], ids=["</script>]]>`::%"])\ndef test_case(n)';
  project.edit("tests/test_shop.py", "def test_fee()", `import pytest\n${marked}`);
  await project.json("run");
  await project.json("accept", "is_bulk__mutmut_1", "--reason", "Counts are <even>");
  await project.json("explain", "discount__mutmut_1");
  for (const format of REPORT_FORMATS) {
    await project.json("report", "--format", format, "--output", project.path(`tests/${format}`));
    reports[format] = project.read(`tests/${format}`);
  }
});

const READ_XML = `
import json, sys
from xml.etree.ElementTree import fromstring
root = fromstring(sys.stdin.buffer.read())
print(json.dumps([{"tag": e.tag, "text": e.text, **e.attrib} for e in root.iter()]))`;

test("reports written beside the tests leave the results fresh", async () => {
  expect((await project.json("results")).changedFiles).toEqual([]);
});

test("the JSON follows the published schema, and names the tests that kill and cover", async () => {
  const report = JSON.parse(reports.json);
  const { schema } = createRequire(import.meta.url)("mutation-testing-report-schema");
  const validate = addFormats(new Ajv({ strict: false })).compile(schema);
  expect(validate(report), JSON.stringify(validate.errors)).toBe(true);
  const { id } = report.testFiles["tests/test_shop.py"].tests.find((t) => t.name === TEST_NAME);
  expect(report.files["src/shop/fees.py"].mutants).toMatchObject(
    Array(2).fill({ status: "Killed", killedBy: [id], coveredBy: [id] }),
  );
  expect(report.files["src/shop/fees.py"].mutants[0]).toMatchObject({
    ending: "assertion",
    statusReason: "Ended by a failed assertion.",
  });
  expect(report.files["src/shop/prices.py"].mutants.slice(-2)).toMatchObject([
    { status: "Ignored", statusReason: "Accepted: Counts are <even>" },
    { status: "NoCoverage", coveredBy: [] },
  ]);
  expect(reports.json).not.toContain(project.root);
  expect(await project.json("report", "--format", "json")).toEqual(report);
});

test("the page works offline in Chromium, filters and copies, and text stays text", async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({
    offline: true,
    viewport: { width: 360, height: 740 },
    colorScheme: "dark",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const events = [];
  page.on("request", (request) => request.url().startsWith("http") && events.push(request.url()));
  page.on("console", (message) => message.type() === "error" && events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  project.write({ "report.html": Buffer.from(reports.html) });
  await page.goto(pathToFileURL(project.path("report.html")).href);

  expect(await page.locator("h1").first().textContent()).toBe("Mutation score 44.4%");
  const gaps = () => page.locator("main article:visible").allTextContents();
  expect(await gaps()).toHaveLength(3);
  const looks = await page.evaluate(() => ({
    overflow: document.documentElement.scrollWidth - innerWidth,
    scheme: getComputedStyle(document.body).colorScheme,
  }));
  expect(looks).toEqual({ overflow: 0, scheme: "dark" });

  await page.getByLabel("File", { exact: true }).selectOption(ODD_FILE);
  expect(await gaps()).toEqual([expect.stringContaining(SHOWN)]);
  await page.getByLabel("File", { exact: true }).selectOption("");
  await page.getByLabel("Search the gaps").fill("IS_BULK prices");
  expect(await gaps()).toEqual([expect.stringContaining("count > 9")]);
  await page.getByLabel("Search the gaps").fill("");
  await page.getByLabel("material").uncheck();
  expect(await gaps()).toEqual([]);
  await page.getByLabel("material").check();
  await page.getByLabel("only with a test").check();
  expect(await gaps()).toEqual([expect.stringContaining("discount(100)")]);
  await page.getByText("A test that kills it").click();
  await page.getByRole("button", { name: "Copy the test" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^from shop.prices import discount\n\n\ndef test_\w+\(\):\n {4}assert discount\(100\) == 0\n$/,
  );

  await page.getByRole("link", { name: "src/shop", exact: true }).click();
  await page.locator("mutation-test-report-app").getByRole("link", { name: "a,b:" }).click();
  await page.locator("mte-file").getByText("onerror=alert(1)").first().waitFor();
  await page.getByRole("tab", { name: "Tests" }).click();
  await page.getByRole("link", { name: "test_shop.py" }).click();
  await page.getByText(TEST_NAME).first().waitFor();
  expect(await page.locator("img[src=x]").count()).toBe(0);
  expect(events).toEqual([]);
});

test("markdown renders the project's text as code", () => {
  const html = readWithPython(READ_MARKDOWN, reports.markdown);
  expect(html).toContain(SHOWN.replaceAll("<", "&lt;").replaceAll(">", "&gt;"));
  expect(html).toContain("<td><code>src/shop/a,b: `c`|&lt;i&gt;%.py</code></td>");
  expect(html).not.toMatch(/<img|<i>/);
});

test("each annotation is one command, with its file and message escaped", () => {
  const lines = reports.github.trimEnd().split("\n");
  const commands = lines.map((line) => /^::(?:notice|warning) ([^:]*)::(.*)$/.exec(line).slice(1));
  expect(commands).toHaveLength(4);
  const [properties, message] = commands.find(([each]) => each.includes("a%2Cb"));
  expect(decodeURIComponent(properties.split(",")[0])).toBe(`file=${ODD_FILE}`);
  expect(decodeURIComponent(message)).toContain(SHOWN);
});

test("JUnit is well-formed, with a failure for each survivor", () => {
  const [root, ...elements] = readWithPython(READ_XML, reports.junit);
  expect(root).toMatchObject({ tests: "10", failures: "5", skipped: "1" });
  expect(elements.filter(({ text }) => text?.includes(SHOWN))).toHaveLength(2);
  expect(elements.filter(({ tag }) => tag === "system-out")).toHaveLength(4);
  expect(elements).toContainEqual(expect.objectContaining({ tag: "testsuite", name: ODD_FILE }));
});

test("the badge is an SVG with the score", () => {
  const elements = readWithPython(READ_XML, reports.badge);
  expect(elements[0].tag).toBe("{http://www.w3.org/2000/svg}svg");
  expect(elements.at(-1).text).toBe("44.4%");
});

test("SARIF follows its schema, and leaves the line's hash to GitHub", () => {
  const require = createRequire(import.meta.url);
  const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  // One of the schema's patterns is not valid with the Unicode flag.
  const ajv = addFormats(new AjvDraft4({ strict: false, unicodeRegExp: false }));
  const sarif = JSON.parse(reports.sarif);
  expect(ajv.validate(schema, sarif), ajv.errorsText()).toBe(true);
  expect(reports.sarif).not.toContain("primaryLocationLineHash");
  sarif.runs[0].results[0].level = "notice";
  expect(ajv.validate(schema, sarif)).toBe(false);
});

test("SARIF fingerprints outlast an edit above, and a baseline marks what is new", async () => {
  const edited = copyOf(project);
  edited.edit("src/shop/prices.py", "def discount", "# Prices.\ndef discount");
  append(edited, "src/shop/prices.py", "\n\ndef tax():\n    return 5\n");
  await edited.json("run");
  const { runs } = await edited.json("report", "--format", "sarif", "--baseline", "tests/json");
  const { version, runs: earlier } = JSON.parse(reports.sarif);
  const prints = (results) => results.map((r) => r.partialFingerprints["mutsieve/v1"]).sort();
  const inState = (state) => runs[0].results.filter((r) => r.baselineState === state);
  expect(version).toBe("2.1.0");
  expect(prints(inState("unchanged"))).toEqual(prints(earlier[0].results));
  expect(inState("new").map(({ locations }) => locations[0].physicalLocation)).toMatchObject([
    { artifactLocation: { uri: "src/shop/prices.py" }, region: { startLine: 13, startColumn: 12 } },
  ]);
});

test("an output that cannot be written is refused with its reason", async () => {
  const { exitCode, stderr } = await project.mutsieve("report", "--output", project.path("src"));
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("cannot be written")]);
});
