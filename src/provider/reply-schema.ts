import { z } from "zod";

/** What Gemini understands of JSON Schema. zod still checks the rest when the reply comes. */
const UNDERSTOOD = new Set([
  ...["$id", "$defs", "$ref", "$anchor", "type", "format", "title", "description", "enum"],
  ...["items", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "anyOf", "oneOf"],
  ...["properties", "additionalProperties", "required"],
]);

/** Above this, OpenAI also limits the choices' total length. */
const MOST_CHOICES = 250;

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

/** The next three guide the model but are not enforced, since the rest of a reply may be of use. */
export const oneOf = (texts: readonly string[]) => z.string().meta({ enum: [...new Set(texts)] });
export const atMost = <T>(count: number, item: z.ZodType<T>) =>
  z.array(item).meta({ maxItems: count });
export const between = <T>(least: number, most: number, item: z.ZodType<T>) =>
  z.array(item).meta({ minItems: least, maxItems: most });

/** Gemini refuses a schema that is too complex, and long limits on arrays make it so. */
export function geminiSchema(schema: z.ZodType): JsonSchema {
  return converted(schema, (part) => {
    delete part.minItems;
    delete part.maxItems;
  });
}

/** OpenAI refuses a choice with a double quote or a line break, and a list that is long. */
function isRefusedList(choices: unknown[]): boolean {
  return choices.length > MOST_CHOICES || choices.some((each) => /["\p{Cc}]/u.test(String(each)));
}

/** OpenAI's strict mode needs every property to be required, and no other to be allowed. */
export function strictSchema(schema: z.ZodType): JsonSchema {
  return converted(schema, (part) => {
    if (part.enum && isRefusedList(part.enum)) delete part.enum;
    if (!part.properties) return;
    part.required = Object.keys(part.properties);
    part.additionalProperties = false;
  });
}
