export const REPORT_FORMATS = [
  "json",
  "html",
  "markdown",
  "github",
  "sarif",
  "junit",
  "badge",
] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];
