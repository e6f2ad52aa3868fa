import { realpathSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { REPOSITORY } from "./project.js";

/** The Chromium that `scripts/ci-tools.mjs` found. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: realpathSync(join(REPOSITORY, ".tools/bin/browser")),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
