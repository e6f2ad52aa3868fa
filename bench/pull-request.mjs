import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../scripts/commands.mjs";
import { forgetRuns, inSeconds, JOBS, mutsieve, printTable } from "./measure.mjs";
import { checkOut, PROJECTS } from "./projects.mjs";

const FUNCTION = `

def page(items, number, size=10):
    if number < 1:
        raise ValueError("pages start at 1")
    start = (number - 1) * size
    return items[start:start + size]
`;
const TEST = `

def test_page():
    from tinydb.utils import page
    assert page([1, 2, 3], 1) == [1, 2, 3]
`;

/** A full run of tinydb, then a pull request that adds one poorly tested function. */
export async function pullRequest(folder) {
  const tinydb = PROJECTS.find(({ name }) => name === "tinydb");
  const root = await checkOut(tinydb, join(folder, "pull-request"));
  const author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  for (const args of [["init"], ["add", "tinydb", "tests"], ["commit", "-m", "Release"]])
    await run(["git", ...author, ...args], { cwd: root });
  const rows = [];
  const measure = async (name, ...args) => {
    const { seconds, result } = await mutsieve(root, "run", "--jobs", JOBS, ...args);
    rows.push([name, result.judged, inSeconds(seconds)]);
  };
  await measure("Full");
  appendFileSync(join(root, "tinydb/utils.py"), FUNCTION);
  appendFileSync(join(root, "tests/test_utils.py"), TEST);
  forgetRuns(root);
  await measure("`--since HEAD`, with nothing cached", "--since", "HEAD");
  printTable(["Run", "Mutants judged", "Time"], rows);
}
