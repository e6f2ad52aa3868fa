// Plays the job that `init` writes as GitHub or GitLab would: its triggers, conditions and caches.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { run } from "../commands.mjs";
import { git, newFolder } from "./support.mjs";

export class CiSystem {
  /** The folder of each saved cache by its key, oldest first. */
  caches = new Map();
  #runs = 0;

  constructor(name, cwd, env) {
    Object.assign(this, { name, cwd, env });
  }

  pushToMain() {
    return this.#play(false);
  }

  /** A request to merge the branch that is checked out. */
  request() {
    return this.#play(true);
  }

  async #play(isRequest) {
    await git(["clean", "-fdx"], { cwd: this.cwd });
    this.job = { exitCode: 0, log: "" };
    await (this.name === "github" ? this.#github(isRequest) : this.#gitlab(isRequest));
    return this.job;
  }

  #read(file) {
    return parse(readFileSync(join(this.cwd, file), "utf8"));
  }

  async #shell(script, variables) {
    const options = { cwd: this.cwd, env: { ...this.env, ...variables }, all: true, reject: false };
    const { exitCode, all } = await run(["bash", "-ec", script], options);
    this.job = { exitCode, log: `${this.job.log}${all}\n` };
  }

  #save(key, path) {
    if (!existsSync(join(this.cwd, path))) return;
    this.caches.set(key, newFolder());
    cpSync(join(this.cwd, path), this.caches.get(key), { recursive: true });
  }

  #restore(key, path) {
    if (this.caches.has(key))
      cpSync(this.caches.get(key), join(this.cwd, path), { recursive: true });
  }

  async #github(isRequest) {
    const { on, jobs } = this.#read(".github/workflows/mutsieve.yml");
    const event = isRequest ? "pull_request" : "push";
    assert(isRequest ? event in on : on.push?.branches.includes("main"), `No job for a ${event}.`);
    const variables = {
      GITHUB_BASE_REF: isRequest ? "main" : "",
      GITHUB_STEP_SUMMARY: join(newFolder(), "summary"),
    };
    const id = String(++this.#runs);
    for (const { if: condition, run: script, uses = "", with: inputs } of jobs.gate.steps) {
      const isDue = [undefined, `github.event_name == '${event}'`].includes(condition);
      if (condition !== "always()" && !(isDue && this.job.exitCode === 0)) continue;
      if (script) await this.#shell(script, variables);
      if (uses.startsWith("actions/cache/save@"))
        this.#save(inputs.key.replace(/\$\{\{.*?}}/g, id), inputs.path);
      if (uses.startsWith("actions/cache/restore@")) {
        const newest = [...this.caches.keys()].findLast((key) =>
          key.startsWith(inputs["restore-keys"]),
        );
        this.#restore(newest, inputs.path);
      }
    }
  }

  async #gitlab(isRequest) {
    const job = this.#read(".gitlab-ci.yml").mutsieve;
    const output = async (...args) => (await git(args, { cwd: this.cwd })).stdout;
    const given = {
      CI_DEFAULT_BRANCH: "main",
      CI_COMMIT_REF_SLUG: await output("branch", "--show-current"),
      CI_PIPELINE_SOURCE: isRequest ? "merge_request_event" : "push",
      CI_COMMIT_BRANCH: isRequest ? "" : "main",
      CI_MERGE_REQUEST_DIFF_BASE_SHA: isRequest ? await output("merge-base", "main", "HEAD") : "",
    };
    const expand = (text, values) => text.replace(/\$(\w+)/g, (_, name) => values[name]);
    const rule = job.rules.find((each) => {
      const [left, right] = expand(each.if, given).replaceAll('"', "").split(" == ");
      return right === undefined ? left : left === right;
    });
    assert(rule, `No job for a ${given.CI_PIPELINE_SOURCE}.`);
    const variables = { ...job.variables, ...rule.variables, ...given };
    const caches = job.cache.map(
      ({ key, paths: [path], policy = "pull-push", unprotect, when }) => ({
        // The main branch is protected, and GitLab keeps such branches' caches apart.
        key: `${expand(key, variables)}-${isRequest || unprotect ? "non_protected" : "protected"}`,
        policy: expand(policy, variables),
        path,
        when,
      }),
    );
    for (const { key, path, policy } of caches) if (policy !== "push") this.#restore(key, path);
    await this.#shell([...job.before_script, ...job.script].join("\n"), variables);
    for (const { key, path, policy, when } of caches)
      if (policy !== "pull" && (when === "always" || this.job.exitCode === 0))
        this.#save(key, path);
  }
}
