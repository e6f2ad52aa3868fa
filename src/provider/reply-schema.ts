import { z } from "zod";

/** What Gemini understands of JSON Schema. zod still checks the rest when the reply comes. */
const UNDERSTOOD = new Set([
  ...["$id", "$defs", "$ref", "$anchor", "type", "format", "title", "description", "enum"],
  ...["items", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "anyOf", "oneOf"],
  ...["properties", "additionalProperties", "required"],
]);

type JsonSchema = z.core.JSONSchema.BaseSchema;

function converted(schema: z.ZodType, adjust?: (part: JsonSchema) => void): JsonSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.const !== undefined) jsonSchema.enum = [jsonSchema.const];
      for (const keyword of Object.keys(jsonSchema))
        if (!UNDERSTOOD.has(keyword)) delete jsonSchema[keyword];
      adjust?.(jsonSchema);
    },
  });
  return rest;
}

export const geminiSchema = (schema: z.ZodType) => converted(schema);

/** OpenAI's strict mode needs every property to be required, and no other to be allowed. */
export function strictSchema(schema: z.ZodType): JsonSchema {
  return converted(schema, (part) => {
    if (!part.properties) return;
    part.required = Object.keys(part.properties);
    part.additionalProperties = false;
  });
}
