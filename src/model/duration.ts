import { MutsieveError } from "./errors.js";

const NUMBER = String.raw`(\d+(?:\.\d+)?)`;
const DURATION = new RegExp(
  `^(?:${NUMBER} ?h)? ?(?:${NUMBER} ?m(?:in)?)? ?(?:${NUMBER} ?s?)?$`,
  "i",
);

/** The seconds in a text such as `90`, `45s`, `5m` or `1h30m`. */
export function parseDuration(text: string): number {
  const [, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(text.trim()) ?? [];
  const total = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
  // People mean minutes by the 30 of `1h30`.
  if (total > 0 && !/h ?[\d.]+$/i.test(text.trim())) return total;
  throw new MutsieveError(
    `"${text}" is not a length of time.`,
    "Give one above zero, such as 45s, 5m or 1h30m. A number alone is seconds.",
  );
}
