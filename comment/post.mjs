// `node post.mjs FOLDER` posts each KEY.md in the folder on the event's pull request, in place of
// the earlier comment with that key. It needs no package, so a job with write access installs none.
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const { GITHUB_API_URL, GITHUB_EVENT_PATH, GITHUB_OUTPUT, GITHUB_REPOSITORY, INPUT_TOKEN } =
  process.env;
const REPOSITORY = `/repos/${GITHUB_REPOSITORY}`;
const PAGE_SIZE = 100;
const MOST_COMMENTS = 10;
const TIMEOUT_MS = 30_000;

/** The token may not do this. */
class Forbidden extends Error {}

async function api(method, path, body) {
  const response = await fetch(`${GITHUB_API_URL}${path}`, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${INPUT_TOKEN}`,
      "content-type": "application/json",
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response.json();
  const text = await response.text();
  const problem = `${method} ${path} gave ${response.status}: ${text.slice(0, 200)}`;
  // GitHub answers 403 for its rate limits too. A secondary one may show only in the message.
  const isLimited =
    response.headers.get("x-ratelimit-remaining") === "0" ||
    response.headers.has("retry-after") ||
    /rate limit/i.test(text);
  throw response.status === 403 && !isLimited ? new Forbidden(problem) : new Error(problem);
}

async function allPages(path, query = {}) {
  const items = [];
  for (let page = 1; items.length === (page - 1) * PAGE_SIZE; page++) {
    const search = new URLSearchParams({ ...query, per_page: PAGE_SIZE, page });
    items.push(...(await api("GET", `${path}?${search}`)));
  }
  return items;
}

/**
 * The pull requests whose newest commit is the one that was judged. A fork writes the comment's
 * file, so only GitHub's event says where it goes.
 */
async function currentPullRequests({ pull_request: pull, workflow_run: run }) {
  const candidates = pull
    ? [await api("GET", `${REPOSITORY}/pulls/${pull.number}`)]
    : await allPages(`${REPOSITORY}/pulls`, {
        head: `${run.head_repository.owner.login}:${run.head_branch}`,
      });
  return candidates.filter(({ head }) => head.sha === (pull?.head.sha ?? run.head_sha));
}

/** Tells the token's own comments from a person's that quote one. */
async function ownership() {
  try {
    const { login } = await api("GET", "/user");
    return ({ user }) => user?.login === login;
  } catch (error) {
    // A workflow's token and an app's are no user, and comment as a bot.
    if (error instanceof Forbidden) return ({ user }) => user?.type === "Bot";
    throw error;
  }
}

function readComments(folder) {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => /^\w+\.md$/.test(name))
    .slice(0, MOST_COMMENTS)
    .map((name) => ({
      marker: `<!-- mutsieve comment ${name.slice(0, -".md".length)} -->`,
      report: readFileSync(join(folder, name), "utf8"),
    }));
}

async function post(folder, event) {
  const comments = readComments(folder);
  if (comments.length === 0) return console.log("There is no comment to post.");
  const pulls = await currentPullRequests(event);
  if (pulls.length === 0) return console.log("No comment: the pull request has a newer commit.");
  const isOwn = await ownership();
  for (const { number, head } of pulls) {
    const thread = `${REPOSITORY}/issues/${number}/comments`;
    const own = (await allPages(thread)).filter(isOwn);
    for (const { marker, report } of comments) {
      const body = `${marker}\n${report}\n<sub>For ${head.sha}.</sub>`;
      const earlier = own.find((each) => each.body?.startsWith(marker));
      const { html_url: url } = await (earlier
        ? api("PATCH", `${REPOSITORY}/issues/comments/${earlier.id}`, { body })
        : api("POST", thread, { body }));
      console.log(`${earlier ? "Updated" : "Posted"} ${url}`);
    }
  }
}

function annotate(level, text) {
  console.log(`::${level} title=mutsieve::${text.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

const event = JSON.parse(readFileSync(GITHUB_EVENT_PATH, "utf8"));
try {
  await post(process.argv[2], event);
} catch (error) {
  const cause = [error.message, error.cause?.message].filter(Boolean).join(": ");
  if (event.workflow_run) {
    annotate("error", `The comment was not posted. ${cause}`);
    process.exitCode = 1;
  } else if (error instanceof Forbidden) {
    appendFileSync(GITHUB_OUTPUT, "forbidden=true\n");
    const isFork = event.pull_request.head.repo?.full_name !== GITHUB_REPOSITORY;
    const why = isFork
      ? "A pull request from a fork has no write access"
      : "A comment needs the permission `pull-requests: write`";
    annotate("notice", `${why}, so the report is in the job's summary.`);
  } else {
    // The gate decides whether the job fails, and an outage must not.
    annotate("warning", `The comment was not posted. ${cause}`);
  }
}
