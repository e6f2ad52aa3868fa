import { expect, test } from "vitest";
import { parseDuration } from "../../../src/model/duration.js";

test.each(
  Object.entries({ 90: 90, "0.5s": 0.5, "5m": 300, "2 min": 120, "1h30m": 5400, "1m5": 65 }),
)("%s is %d seconds", (text, seconds) => expect(parseDuration(text)).toBe(seconds));

test.each(["", "0", "-5", "soon", "500ms", "1h30", "1:30"])("%j is refused", (text) => {
  expect(() => parseDuration(text)).toThrow("is not a length of time");
});
