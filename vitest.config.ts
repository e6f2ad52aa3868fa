import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"] } },
      {
        test: {
          name: "integration",
          include: ["test/integration/**/*.test.ts"],
          globalSetup: "test/support/set-up.ts",
          // These drive real processes. The limit is there to end a hang, not to measure speed.
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
