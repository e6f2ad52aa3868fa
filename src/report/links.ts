import { posix } from "node:path";
import { headCommit } from "../project/git.js";

/** Where the checked-out commit's files are on the web, in a GitHub or GitLab job. */
export function linkBaseInCi(root: string, env = process.env): string | undefined {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, CI_PROJECT_URL: gitLab } = env;
  const files =
    server && repository ? `${server}/${repository}/blob` : gitLab && `${gitLab}/-/blob`;
  // A job can check out another commit than the one that started it.
  const commit = files && (headCommit(root) ?? env.GITHUB_SHA ?? env.CI_COMMIT_SHA);
  return commit ? `${files}/${commit}` : undefined;
}

/** A path in the repository, as the path of a URL. */
export function urlPath(folder: string, file: string): string {
  return posix.join(folder, file).split("/").map(encodeURIComponent).join("/");
}

export function lineUrl(
  { linkBase, folder }: { linkBase?: string; folder: string },
  { file, line }: { file: string; line: number },
): string | undefined {
  return linkBase && `${linkBase.replace(/\/$/, "")}/${urlPath(folder, file)}#L${line}`;
}
