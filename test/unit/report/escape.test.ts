import fc from "fast-check";
import { expect, test } from "vitest";
import { visible } from "../../../src/report/escape.js";

test("no character that XML forbids is left in a report's text", () => {
  const units = fc.array(fc.oneof(fc.nat(0xa0), fc.integer({ min: 0xd7f0, max: 0xffff })));
  const property = fc.property(units, (codes) => {
    expect(visible(String.fromCharCode(...codes, 0xffff))).toMatch(
      /^[\t\n -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u,
    );
  });
  fc.assert(property, { seed: 6 });
});
