// `node generate.mjs ROOT PYTHON` makes every operator's mutants, judges none, and prints their numbers.
import { operatorOf, parseOperators } from "../dist/model/operators.js";
import { generate, readCatalog } from "../dist/run/generation.js";
import { withSession } from "../dist/workspace/session.js";

const [project, python] = process.argv.slice(2);
await withSession({ project, python }, {}, async (session) => {
  const catalog = await readCatalog(session);
  await generate(session, catalog, catalog.files, { jobs: 1, operators: parseOperators("all") });
  const mutants = catalog.mutantsOf(catalog.files);
  const mutmut = mutants.filter((each) => operatorOf(each) === "mutmut").length;
  console.log(JSON.stringify({ mutmut, all: mutants.length }));
});
