import type { ProfileResult } from "../model/profile.js";
import { paragraphs } from "./style.js";

function section(heading: string, times: ProfileResult["stages"]): string[] | false {
  const rows = times.map(({ name, seconds }) => `${seconds.toFixed(2).padStart(9)} s  ${name}`);
  return rows.length > 0 && [heading, ...rows];
}

export function profileText(profile: ProfileResult): string {
  return paragraphs(
    section("Where the time went (some stages overlap):", profile.stages),
    section("The workers' time while judging, added up:", profile.workers),
    section("The slowest mutants:", profile.slowestMutants),
    section("The slowest tests:", profile.slowestTests),
  );
}
