import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: "test/support/set-up.ts",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/unit/**/*.test.ts"],
          testTimeout: 60_000,
          // Loading the modules again for each file would take longer than the tests.
          isolate: false,
        },
      },
      {
        test: {
          name: "integration",
          include: ["test/integration/**/*.test.ts"],
          // These drive real processes. The limit is there to end a hang, not to measure speed.
          testTimeout: 300_000,
          hookTimeout: 300_000,
          maxConcurrency: 1,
        },
      },
    ],
  },
});
