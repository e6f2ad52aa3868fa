import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { BOT, PERSON, startGitHub, TOKENS } from "../../support/github.js";
import { Project, REPOSITORY } from "../../support/project.js";

async function post(
  github,
  files,
  { token = TOKENS.workflow, event = github.pullRequestEvent() } = {},
) {
  const runner = new Project({ ...files, event: JSON.stringify(event), output: "" });
  const env = {
    ...github.env,
    GITHUB_EVENT_PATH: runner.path("event"),
    GITHUB_OUTPUT: runner.path("output"),
    INPUT_TOKEN: token,
  };
  const script = join(REPOSITORY, "comment/post.mjs");
  const { exitCode, stdout } = await execa(process.execPath, [script, runner.root], {
    env,
    reject: false,
  });
  return { exitCode, stdout, output: runner.read("output") };
}

const reportsOn = ({ comments }) => comments.map(({ body }) => body.split("\n")[1]).filter(Boolean);

test.each([TOKENS.workflow, TOKENS.personal])(
  "with a %s token, each project's comment is updated in place",
  async (token) => {
    const github = await startGitHub();
    for (let count = 0; count < 100; count++) github.addComment(BOT, "Chatter");
    await post(github, { "1.md": "First", "12.md": "Other project" }, { token });
    await post(github, { "1.md": "Second" }, { token });
    expect(reportsOn(github)).toEqual(["Second", "Other project"]);
  },
);

test("a person's copy of the comment is left alone", async () => {
  const github = await startGitHub();
  github.addComment(PERSON, "<!-- mutsieve comment 1 -->\nMine");
  await post(github, { "1.md": "Report" });
  expect(reportsOn(github)).toEqual(["Mine", "Report"]);
});

test.each(["pullRequestEvent", "workflowRunEvent"])(
  "after a %s, a run of an older commit does not replace the comment",
  async (kind) => {
    const github = await startGitHub();
    const older = github[kind]();
    github.pull.head.sha = "b".repeat(40);
    await post(github, { "1.md": "Newer" }, { event: github[kind]() });
    await post(github, { "1.md": "Older" }, { event: older });
    expect(reportsOn(github)).toEqual(["Newer"]);
  },
);

test("with no write access or no API, the step says why and does not fail the job", async () => {
  const github = await startGitHub();
  expect(await post(github, { "1.md": "Report" }, { token: TOKENS.readOnly })).toEqual({
    exitCode: 0,
    stdout: expect.stringMatching(/^::notice .*pull-requests: write/),
    output: "forbidden=true\n",
  });
  github.outage = [502, { message: "Bad gateway" }];
  expect(await post(github, { "1.md": "Report" })).toEqual({
    exitCode: 0,
    stdout: expect.stringMatching(/^::warning .*502/),
    output: "",
  });
});

test.each([
  ["Forbidden", { "x-ratelimit-remaining": "0" }],
  ["Forbidden", { "retry-after": "60" }],
  ["You have exceeded a secondary rate limit.", {}],
])("a 403 with %j and %j is a rate limit, not a missing permission", async (message, headers) => {
  const github = await startGitHub();
  github.outage = [403, { message }, headers];
  expect(await post(github, { "1.md": "Report" })).toEqual({
    exitCode: 0,
    stdout: expect.stringMatching(/^::warning .*403/),
    output: "",
  });
});

test("the workflow that only comments fails if it cannot, and passes with nothing to post", async () => {
  const github = await startGitHub({ from: "fork/shop" });
  const options = { token: TOKENS.readOnly, event: github.workflowRunEvent() };
  expect((await post(github, { "1.md": "Report" }, options)).exitCode).toBe(1);
  expect((await post(github, {}, options)).exitCode).toBe(0);
});
