export type { Context, EarlySurvivor, Progress } from "./model/context.js";
export { ExitCode, MutsieveError } from "./model/errors.js";
export type { Runner, Status } from "./model/mutant.js";
export type { Rank, Tier } from "./model/rank.js";
export type { Counts } from "./model/score.js";
export type { Witness } from "./model/witness.js";
export { type AcceptInput, type AcceptResult, accept } from "./operations/accept.js";
export { type AnalyzeInput, type AnalyzeResult, analyze } from "./operations/analyze.js";
export { type AuditInput, type AuditResult, audit } from "./operations/audit.js";
export { type CleanInput, type CleanResult, clean } from "./operations/clean.js";
export {
  type CoverageTestsInput,
  type CoverageTestsResult,
  coverageTests,
} from "./operations/coverage-tests.js";
export { type DoctorInput, type DoctorResult, doctor } from "./operations/doctor.js";
export { type ExplainInput, type ExplainResult, explain } from "./operations/explain.js";
export { type FuzzInput, type FuzzResult, fuzz } from "./operations/fuzz.js";
export { type GateInput, type GateResult, gate } from "./operations/gate.js";
export { type InitInput, type InitResult, init } from "./operations/init.js";
export { type InputsInput, type InputsResult, inputs } from "./operations/inputs.js";
export { type KillInput, type KillResult, kill } from "./operations/kill.js";
export { type MergeInput, type MergeResult, merge } from "./operations/merge.js";
export { type PrepareInput, type PrepareResult, prepare } from "./operations/prepare.js";
export { type ReportInput, type ReportResult, report } from "./operations/report.js";
export { type RerunInput, type RerunResult, rerun } from "./operations/rerun.js";
export { type ResultsInput, type ResultsResult, results } from "./operations/results.js";
export { type ReviewInput, type ReviewResult, review } from "./operations/review.js";
export { type RunInput, type RunResult, run } from "./operations/run.js";
export { type ShowInput, type ShowResult, show } from "./operations/show.js";
export { type SurvivorsInput, type SurvivorsResult, survivors } from "./operations/survivors.js";
export { type TestInput, type TestResult, test } from "./operations/test.js";
export { type TryInput, type TryResult, tryMutants } from "./operations/try.js";
export { type UnitTestsInput, type UnitTestsResult, unitTests } from "./operations/unit-tests.js";
export { type WatchEvent, type WatchInput, watch } from "./operations/watch.js";
export {
  type WriteFunctionInput,
  type WriteFunctionResult,
  writeFunction,
} from "./operations/write-function.js";
export { ModelError } from "./provider/service-errors.js";
export type { ReportFormat } from "./report/formats.js";
export type { Survivor } from "./results/survivor-list.js";
