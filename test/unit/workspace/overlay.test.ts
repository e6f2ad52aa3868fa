import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { ensureOverlay } from "../../../src/workspace/overlay.js";
import { Project, python } from "../../support/project.js";

test("the environment's shared libraries are under the overlay's prefix, and its packages are not", () => {
  const folder = new Project({
    "conda/bin/python": "",
    "conda/lib/libgeos.so": "",
    "conda/lib/python3.12/site-packages/shop.py": "",
    "conda/lib/python3/dist-packages/shop.py": "",
  });
  ensureOverlay(folder.path("overlay"), {
    ...{ prefix: folder.path("conda"), executable: folder.path("conda/bin/python") },
    ...{ baseExecutable: python(), libraryFolder: "python3.12", version: "3.12.0" },
  });
  expect(readdirSync(folder.path("overlay/lib")).sort()).toEqual(["libgeos.so", "python3.12"]);
  expect(existsSync(folder.path("overlay/lib/python3.12/site-packages/shop.py"))).toBe(false);
});
