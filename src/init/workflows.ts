import type { CiSystem } from "../model/clients.js";
import { listed } from "../model/wording.js";
import type { Project } from "../project/project.js";
import type { Addition } from "./change.js";
import { jobFor } from "./ci-job.js";
import { githubWorkflow } from "./github-workflow.js";
import { gitlabJob } from "./gitlab-job.js";

export { SOURCE_VARIABLE } from "./ci-job.js";

/** Packages that are of no use without a server. */
const SERVER_CLIENT =
  /^(psycopg2?|asyncpg|pg8000|mysqlclient|pymysql|aiomysql|mariadb|pymssql|oracledb|pymongo|redis)([-_]binary)?$/;

/** `requirement` is what the job gives to pip to install mutsieve. */
export function workflowAddition(
  system: CiSystem,
  project: Project,
  requirement?: string,
): { addition: Addition; notes: string[] } {
  const write = { github: githubWorkflow, gitlab: gitlabJob }[system];
  const { addition, notes, hasServices } = write(jobFor(project, requirement));
  const clients = [...project.interpreter.packages.keys()].filter((name) =>
    SERVER_CLIENT.test(name),
  );
  if (hasServices || clients.length === 0) return { addition, notes };
  const advice = `The project uses ${listed(clients)}, and no test job with \`services\` was found. If the tests need a server, add to the new job its service, the variables that name it, and any step that prepares it, such as migrations.`;
  return { addition, notes: [...notes, advice] };
}
