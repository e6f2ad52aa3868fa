import { expect, test } from "vitest";
import { proposeBugs } from "../../../src/author/bug-proposals.js";
import { BatchClient } from "../../../src/provider/batches.js";
import { Model } from "../../../src/provider/model.js";
import { modelServer } from "../../support/model-server.js";
import { SOURCE } from "../../support/outlined-source.js";

test("a line with double quotes is offered without them, and the bug has them back", async () => {
  const bug = (written) => ({ function: "f", old: "if a == 'x':", new: written });
  const server = await modelServer({ bugs: [bug("if True:"), bug("if a == 'x':")] });
  const client = new BatchClient(Model.required({ modelUrl: server.url }, {}, "This"));
  const source = { ...SOURCE, text: SOURCE.text.replace("if a:", 'if a == "x":') };
  expect(await proposeBugs(client, source, "names", 5)).toMatchObject([
    { line: 3, old: 'if a == "x":', new: "if True:" },
    { line: 3, old: 'if a == "x":', new: 'if a == "x":' },
  ]);
  const { bugs } = server.requests[0].body.response_format.json_schema.schema.properties;
  expect(bugs.items.properties.old.enum).toContain("if a == 'x':");
});
