import { z } from "zod";

/** What the service understands of JSON Schema. zod still checks the rest when the reply comes. */
const UNDERSTOOD = new Set([
  ...["$id", "$defs", "$ref", "$anchor", "type", "format", "title", "description", "enum"],
  ...["items", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "anyOf", "oneOf"],
  ...["properties", "additionalProperties", "required"],
]);

/** The JSON Schema that steers a reply. */
export function replySchema(schema: z.ZodType): unknown {
  const { $schema, ...converted } = z.toJSONSchema(schema, {
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.const !== undefined) jsonSchema.enum = [jsonSchema.const];
      for (const keyword of Object.keys(jsonSchema))
        if (!UNDERSTOOD.has(keyword)) delete jsonSchema[keyword];
    },
  });
  return converted;
}
