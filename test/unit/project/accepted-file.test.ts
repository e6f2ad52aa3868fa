import fc from "fast-check";
import { expect, test } from "vitest";
import { MutsieveError } from "../../../src/model/errors.js";
import { editedAcceptances, parseAcceptances } from "../../../src/project/accepted-file.js";

const [A, B] = ["a".repeat(16), "b".repeat(16)];
const entry = (fingerprint, reason = "fine") => ({ fingerprint, reason });
const table = (fingerprint) => `[[accepted]]\nreason = "fine"\nfingerprint = "${fingerprint}"\n`;
const SEEDED = { seed: 4, numRuns: 100 };

test("any reason and any change read back as they were written", () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.string({ unit: fc.constantFrom("\n[[accepted]]\n", '"""', "\\", "#", "\r\n", "\0", "$&") }),
  );
  const entries = fc.uniqueArray(
    fc.record({
      fingerprint: fc.stringMatching(/^[0-9a-f]{16}$/),
      reason: text.map((reason) => `(${reason})`),
      change: text,
    }),
    { selector: ({ fingerprint }) => fingerprint, minLength: 1 },
  );
  fc.assert(
    fc.property(entries, (all) => {
      const written = all.reduce((file, each) => editedAcceptances(file, [each], []), "");
      expect(parseAcceptances(written)).toEqual(all);
      const shorter = editedAcceptances(written, [], [all[0].fingerprint]);
      expect(parseAcceptances(shorter)).toEqual(all.slice(1));
    }),
    SEEDED,
  );
});

test("damaged text is read or refused with a fix, and never crashes", () => {
  const whole = `version = 1\n${table(A)}${table(B)}`;
  fc.assert(
    fc.property(fc.nat(whole.length), fc.nat(9), fc.string(), (at, cut, inserted) => {
      try {
        parseAcceptances(whole.slice(0, at) + inserted + whole.slice(at + cut));
      } catch (error) {
        expect(error).toBeInstanceOf(MutsieveError);
      }
    }),
    SEEDED,
  );
});

test("comments and CRLF line ends are kept", () => {
  const before = `# Ours.\nversion = 1\n\n${table(A)}\n# About b.\n${table(B)}`;
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  expect(editedAcceptances(crlf(before), [entry("c".repeat(16))], [A])).toBe(
    crlf(`# Ours.\nversion = 1\n\n# About b.\n${table(B)}\n${table("c".repeat(16))}`),
  );
});

test("a new reason replaces the old one in its place", () => {
  const before = `version = 1\n\n# About a.\n${table(A)}\n${table(B)}`;
  expect(editedAcceptances(before, [entry(A, "better")], [])).toBe(
    before.replace("fine", "better"),
  );
});

test("a layout that cannot be edited safely is refused", () => {
  const inline = `version = 1\naccepted = [{ reason = "fine", fingerprint = "${A}" }]\n`;
  expect(parseAcceptances(inline)).toEqual([entry(A)]);
  expect(() => editedAcceptances(inline, [entry(B)], [])).toThrow(/left as it is/);
});

test.each([
  ["version = 2", /newer mutsieve/],
  [table(A), /version: expected 1/],
  [`version = 1\n${table(A)}[[accepted]]\nfingerprint = "${B}"`, /entry 2: reason/],
  [`version = 1\n${table("abc")}`, /entry 1: fingerprint/],
  [`version = 1\n${table(A).replace("accepted", "acepted")}`, /acepted/],
  ["<<<<<<< HEAD", /not valid TOML/],
])("a faulty file is refused with its cause: %j", (text, cause) => {
  expect(() => parseAcceptances(text)).toThrow(cause);
});
