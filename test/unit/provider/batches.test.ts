import { expect, test } from "vitest";
import { BatchClient } from "../../../src/provider/batches.js";
import { blocked, cutOff, timedOut, tooLong } from "../../../src/provider/service-errors.js";

/** Asks about the letters a to f, four at a time. A request that has no failure is its own reply. */
async function ask(failures, answersThatFit = 100) {
  const client = new BatchClient({
    ask: async (request) => (failures[request] ? Promise.reject(failures[request]) : request),
    answersInAReply: () => answersThatFit,
  });
  const question = { most: 4, request: (batch) => batch.join(""), schema: () => undefined };
  const replies = await client.askInBatches([..."abcdef"], question);
  return [replies, client.failure?.kind, client.isStopped];
}

test.each([
  ["items go in batches", {}, [["abcd", "ef"], undefined, false]],
  ["a cut-off batch is halved", { abcd: cutOff(9) }, [["ab", "cd", "ef"], undefined, false]],
  ["it is halved only once", { abcd: cutOff(9), ab: cutOff(9) }, [["cd", "ef"], "cutOff", false]],
  [
    "a blocked batch is given up",
    { abcd: blocked("It", "prompt", "X") },
    [["ef"], "blocked", false],
  ],
  [
    "a batch that is too long is halved until it fits",
    { abcd: tooLong(""), ab: tooLong("") },
    [["a", "b", "cd", "ef"], undefined, false],
  ],
  ["a timeout stops the requests", { abcd: timedOut("It", 1) }, [[], "timeout", true]],
  ["earlier replies are kept", { ef: timedOut("It", 1) }, [["abcd"], "timeout", true]],
])("%s", async (_, failures, expected) => {
  expect(await ask(failures)).toEqual(expected);
});

test("a model with short replies gets smaller batches", async () => {
  expect((await ask({}, 3))[0]).toEqual(["abc", "def"]);
});

test("an error that is not the service's is thrown", async () => {
  await expect(ask({ abcd: new TypeError("ours") })).rejects.toThrow("ours");
});
