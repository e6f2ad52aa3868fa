import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { databasePath, ensureStoreFolder } from "../../../src/store/database.js";
import { withStore } from "../../../src/store/store.js";
import { REPOSITORY, scratchFolder } from "../../support/project.js";

/** The release with that format wrote this store. Only the path of its interpreter was then changed. */
function releasedStore(format) {
  const root = scratchFolder();
  ensureStoreFolder(root);
  copyFileSync(join(REPOSITORY, `fixtures/stores/format-${format}.db`), databasePath(root));
  return root;
}

test.each([1, 2])("a store of format %i opens whole", (format) =>
  withStore(releasedStore(format), (store) => {
    expect(
      store.mutants
        .all()
        .map(({ id, status, verdict }) => [id, status, verdict.killedBy, verdict.stale]),
    ).toEqual([
      ["shop.x_add__mutmut_1", "killed", "test_shop.py::test_add", false],
      ["shop.x_is_adult__mutmut_1", "survived", undefined, false],
      ["shop.x_is_adult__mutmut_2", "survived", undefined, false],
    ]);
    expect(store.sources.read("shop.py").text).toContain("return age >= 18");
    expect(store.uses.read("shop.py").lines).toEqual({ 2: [0], 6: [1] });
    expect(store.baseline.read().suite.tests).toHaveLength(2);
    expect(store.run.read().mutmutVersion).toBe("3.10.0");
    expect(store.history()).toMatchObject([{ counts: { killed: 1, survived: 2 } }]);
    expect(store.database.prepare("SELECT count(*) FROM ranks").pluck().get()).toBe(2);
  }),
);

test("it then keeps a verdict's evidence", async () => {
  const root = releasedStore(1);
  const verdict = {
    status: "killed",
    runner: "fast",
    killedBy: "b",
    method: "selected tests",
    ending: "crash",
  } as const;
  await withStore(root, ({ mutants }) =>
    mutants.record(mutants.all()[1].fingerprint, verdict, ["a run"]),
  );
  await withStore(root, ({ mutants }) => {
    const { fingerprint, verdict: stored } = mutants.all()[1];
    expect([stored, mutants.logOf(fingerprint)]).toMatchObject([verdict, ["a run"]]);
  });
});
