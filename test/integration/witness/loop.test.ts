import { expect, test } from "vitest";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import { git } from "../../support/shop.js";

const project = new Project({
  "bank.py": `
    def fee(amount):
        return amount + 1

    def bonus(amount):
        return -amount
  `,
  "test_bank.py": `
    from bank import bonus, fee

    def test_all():
        assert fee(5) and bonus(5)
  `,
});
const functionsOf = ({ mutants }) => new Set(mutants.map((each) => each.function));

test("a search that runs out of time says so over MCP, and `explain` keeps to the run's scope", async () => {
  await project.json("run", "bank.py::bonus");
  const { call } = await connect(project);
  const [{ id }] = (await project.json("survivors")).survivors;
  const { text } = await call("show_mutant", { mutation_id: id, search_seconds: 0.001 });
  expect(text).toContain("Time ran out");
  expect(text).toContain("more time");
  expect(functionsOf(await project.json("explain", "--all"))).toEqual(new Set(["bonus"]));
});

test("a witness outlives an edit elsewhere, and `kill --since` takes the changed lines alone", async () => {
  git(project.root, "init", "--quiet");
  git(project.root, "add", "bank.py", "test_bank.py");
  git(project.root, "commit", "--quiet", "--message", "Start");
  project.edit("bank.py", "amount + 1", "amount + 2");
  await project.json("run");
  const { survivors } = await project.json("survivors", "--all");
  const { id } = survivors.find((each) => each.function === "bonus");
  const { witness } = await project.json("show", id);
  expect(witness.description).toContain("bonus(5)");
  const { killed } = await project.json("kill", "--since", "HEAD", "--dry-run");
  expect(killed).toEqual([expect.stringContaining("fee"), expect.stringContaining("fee")]);
});
