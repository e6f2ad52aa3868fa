import { setupDigest } from "../judge/changes.js";
import type { RunRecord } from "../model/run.js";
import type { Suite } from "../model/suite.js";
import { pytestArguments } from "../project/project.js";
import type { Session } from "../workspace/session.js";

/** What a run was asked to do. */
export type Request = Omit<RunRecord, "notMutated" | "snapshot">;

/** A digest of all that decides this request's verdicts, besides the project's own files. */
export function setupOf({ project }: Session, suite: Suite, request: Request): string {
  return setupDigest(project, suite, [...pytestArguments(project), ...request.pytestArgs], request);
}
