import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const TOKENS = { workflow: "workflow", readOnly: "read-only", personal: "personal" };
export const BOT = { login: "github-actions[bot]", type: "Bot" };
export const PERSON = { login: "reviewer", type: "User" };

const REPOSITORY = "owner/shop";
const LONGEST_COMMENT = 65_536;
const FORBIDDEN = [403, { message: "Resource not accessible by integration" }];

/** The part of GitHub's REST API that has one pull request and its comments. It ends with the test. */
export async function startGitHub({ from = REPOSITORY } = {}) {
  const [owner] = from.split("/");
  const pull = { number: 7, head: { sha: "a".repeat(40), ref: "tax", repo: { full_name: from } } };
  const state = { pull, comments: [], outage: undefined };

  function answer(method, { pathname, searchParams: query }, token, { body }) {
    if (state.outage) return state.outage;
    if (!Object.values(TOKENS).includes(token)) return [401, { message: "Bad credentials" }];
    if (method !== "GET" && token === TOKENS.readOnly) return FORBIDDEN;
    if (body?.length > LONGEST_COMMENT) return [422, { message: "Body is too long" }];
    const size = Math.min(100, Number(query.get("per_page") ?? 30));
    const page = (items) => items.slice(((query.get("page") ?? 1) - 1) * size).slice(0, size);
    const route = `${method} ${pathname.replace(`/repos/${REPOSITORY}`, "")}`;
    if (route === "GET /user") return token === TOKENS.personal ? [200, PERSON] : FORBIDDEN;
    if (route === "GET /pulls/7") return [200, pull];
    if (route === "GET /pulls")
      return [200, page(query.get("head") === `${owner}:${pull.head.ref}` ? [pull] : [])];
    if (route === "GET /issues/7/comments") return [200, page(state.comments)];
    if (route === "POST /issues/7/comments")
      return [201, addComment(token === TOKENS.personal ? PERSON : BOT, body)];
    const edited = state.comments.find(({ id }) => route === `PATCH /issues/comments/${id}`);
    return edited ? [200, Object.assign(edited, { body })] : [404, { message: "Not Found" }];
  }

  function addComment(user, body) {
    const id = state.comments.length + 1;
    state.comments.push({ id, user, body, html_url: `https://example.com/comments/${id}` });
    return state.comments.at(-1);
  }

  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const token = headers.authorization?.replace("Bearer ", "");
    const sent = method === "GET" ? {} : await json(request);
    const [status, body, more] = answer(method, new URL(url, "http://localhost"), token, sent);
    response
      .writeHead(status, { "content-type": "application/json", ...more })
      .end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());

  return Object.assign(state, {
    addComment,
    env: {
      GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`,
      GITHUB_SERVER_URL: "https://example.com",
      GITHUB_REPOSITORY: REPOSITORY,
    },
    pullRequestEvent: () => ({ pull_request: structuredClone(pull) }),
    workflowRunEvent: () => ({
      workflow_run: {
        id: 1,
        head_sha: pull.head.sha,
        head_branch: pull.head.ref,
        head_repository: { owner: { login: owner } },
      },
    }),
  });
}

/** A project's own workflow, whose tests need PostgreSQL. `<<a>>` is written for an expression. */
export const WORKFLOW_WITH_DATABASE = `on: push
env:
  DJANGO_SETTINGS_MODULE: shop.settings
jobs:
  front:
    runs-on: ubuntu-latest
    services: { cache: { image: redis } }
    steps:
      - run: pip install pytest && npm run test
  test:
    runs-on: <<matrix.os>>
    strategy:
      matrix: { os: [ubuntu-latest], postgres: [16, 17] }
    services:
      db:
        image: postgres:<<matrix.postgres>>
        ports: [5432]
    env:
      PGUSER: shop
      STRIPE_KEY: <<secrets.STRIPE_KEY>>
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
      - run: pip install -r requirements.txt
      - run: python manage.py migrate
      - name: Load real data
        run: ./load <<secrets.DUMP>>
      - run: |
          export MODE="a b"
          python manage.py loaddata shop && DEBUG=1 coverage run -m pytest
        env:
          PGPORT: <<job.services.db.ports['5432']>>
      - run: ./publish
`.replace(/<<(.+?)>>/g, (_, text) => `\${{ ${text} }}`);
