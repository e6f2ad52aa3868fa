import { expect, test } from "vitest";
import { SessionState } from "../../../src/databases/session-state.js";
import { encode, fieldsOf, MessageReader, message } from "../../../src/databases/wire.js";

/** Each command is its text, the server's tag, and whether a transaction is open after it. */
function stateAfter(...commands) {
  const state = new SessionState();
  for (const [sql, tag, status = "T"] of commands) {
    state.sent(message("Q", sql));
    state.received(message("C", tag));
    state.received(message("Z", Buffer.from(status)));
  }
  return state;
}
const replayed = (state) => state.replay().map(({ body }) => fieldsOf(body, 2).texts.join(" "));
const BEGIN = ["begin", "BEGIN"];
const INSERT = ["insert into t values (1)", "INSERT 0 1"];

test("a setting lasts if its transaction commits, and a local one does not", () => {
  const state = stateAfter(
    ...[BEGIN, ["set a = 1", "SET"], ["set local b = 1", "SET"], INSERT, ["commit", "COMMIT", "I"]],
    ...[BEGIN, ["set c = 1", "SET"], ["rollback", "ROLLBACK", "I"]],
    ...[BEGIN, ["select 1", "SELECT 1"]],
  );
  expect([state.isRepeatable, replayed(state)]).toEqual([true, ["set a = 1", "begin", "select 1"]]);
});

test("uncommitted rows cannot be repeated, until a savepoint undoes them", () => {
  const written = [BEGIN, ["SAVEPOINT s", "SAVEPOINT"], INSERT];
  expect(stateAfter(...written).isRepeatable).toBe(false);
  const undone = stateAfter(...written, ["ROLLBACK TO SAVEPOINT s", "ROLLBACK"]);
  expect([undone.isRepeatable, replayed(undone)]).toEqual([true, ["begin", "SAVEPOINT s"]]);
  expect(stateAfter(["create temp table t ()", "CREATE TABLE", "I"]).isRepeatable).toBe(false);
});

test("a copy keeps the prepared statements that the original goes on to free", () => {
  const state = new SessionState();
  state.sent(message("P", "one", "select 1", Buffer.alloc(2)));
  const copy = state.copy();
  state.sent(message("Q", "DEALLOCATE ALL"));
  expect([replayed(state), replayed(copy)]).toEqual([[], ["one select 1", ""]]);
});

test("messages are the same wherever their bytes are cut", () => {
  const messages = [message("", "start"), message("Q", "select 1"), message("S")];
  const bytes = encode(messages);
  for (let cut = 1; cut < bytes.length; cut++) {
    const reader = new MessageReader(false);
    expect(
      [bytes.subarray(0, cut), bytes.subarray(cut)].flatMap((part) => reader.take(part)),
    ).toEqual(messages);
  }
});
