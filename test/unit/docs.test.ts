import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/project.js";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...readdirSync(join(REPOSITORY, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const prose = (page) => readFileSync(join(REPOSITORY, page), "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them from the headings. */
const anchors = (page) =>
  (prose(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

test("every link in the manual leads to a file and a heading", () => {
  const broken = PAGES.flatMap(linksOf).filter(
    ({ target, anchor }) =>
      !existsSync(join(REPOSITORY, target)) || (anchor && !anchors(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const targets = linksOf("README.md").map(({ target }) => target);
  expect(PAGES.slice(1).filter((page) => !targets.includes(page))).toEqual([]);
});
