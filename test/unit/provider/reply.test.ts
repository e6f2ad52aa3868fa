import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { fenced, fill } from "../../../src/provider/prompt.js";
import { readReply, withoutFence } from "../../../src/provider/reply.js";

const SEEDED = { seed: 1, numRuns: 300 };
const schema = z.object({ code: z.string(), ok: z.boolean(), note: z.null() });
const awkwardText = fc.string({
  unit: fc.constantFrom(
    "```",
    "\n",
    "json",
    "{",
    "}",
    "[",
    '"',
    "\\",
    " ",
    "True",
    "é",
    "{{a}}",
    "$&",
  ),
});

test.each([
  ["a fence", '```json\n{"code": "x", "ok": true, "note": null}\n```'],
  ["prose", 'See [1]:\r\n```\r\n{"code": "x", "ok": true, "note": null}\r\n```\r\nDone {sic}.'],
  ["prose with no fence", 'Here it is: {"code": "x", "ok": true, "note": null}. Enjoy.'],
  ["a trailing comma", '{"code": "x", "ok": true, "note": null,}'],
  ["bare keys", '{code: "x", ok: true, note: null}'],
  ["Python's spelling", "```python\n{'code': 'x', 'ok': True, 'note': None}\n```"],
])("a reply with %s is recovered", (_, reply) => {
  expect(readReply(reply, schema)).toEqual({ value: { code: "x", ok: true, note: null } });
});

test("sound JSON is read exactly, whatever its strings hold and whatever is around it", () => {
  const wrappers = [(json) => json, (json) => `Sure.\n\`\`\`json\n${json}\n\`\`\`\nBye.`];
  fc.assert(
    fc.property(awkwardText, fc.constantFrom(...wrappers), (code, wrap) => {
      const value = { code, ok: false, note: null };
      expect(readReply(wrap(JSON.stringify(value, undefined, 1)), schema)).toEqual({ value });
    }),
    SEEDED,
  );
});

test("text that holds no answer gives a problem, and never throws", () => {
  fc.assert(
    fc.property(fc.oneof(awkwardText, fc.string()), (reply) => {
      expect(readReply(reply, schema)).toEqual({ problem: expect.any(String) });
    }),
    SEEDED,
  );
});

test("users' text stays text in a prompt", () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      expect(fill("<{{a}}>", { a: text })).toBe(`<${text}>`);
      const [opening, ...rest] = fenced(text, "").split("\n");
      expect(rest.slice(0, -1).join("\n")).not.toContain(opening);
    }),
    SEEDED,
  );
});

test("a fence around code is taken off, and one inside it stays", () => {
  expect(withoutFence("```python\nx = 1\n```\n")).toBe("x = 1");
  expect(withoutFence('x = """\n```\na\n```\n"""')).toBe('x = """\n```\na\n```\n"""');
});
