import { expect, onTestFinished, test, vi } from "vitest";
import { cacheFolder } from "../../../src/system/cache.js";
import { Project } from "../../support/project.js";

test("a cache that cannot be made is named, with the way to move it", () => {
  const cache = new Project({ file: "" }).path("file/cache");
  vi.stubEnv("MUTSIEVE_CACHE_DIR", cache);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => cacheFolder("tools")).toThrow(
    `${cache}, cannot be written.\nCorrect its permissions, or set MUTSIEVE_CACHE_DIR`,
  );
});
