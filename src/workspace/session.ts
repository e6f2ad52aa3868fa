import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Context } from "../model/context.js";
import type { ProjectInput } from "../model/operation.js";
import { Profile } from "../model/profile.js";
import { checkPytest } from "../project/interpreter.js";
import { discoverProject, type Project } from "../project/project.js";
import { findRoot } from "../project/root.js";
import { STORE_FOLDER } from "../store/database.js";
import { withLock } from "../store/lock.js";
import { type Store, withStore } from "../store/store.js";
import { claimCache, diagnose, type Places } from "../system/faults.js";
import { isFile, readText } from "../system/files.js";
import { Disposable } from "./disposable.js";
import { ensureTool, type Tool } from "./tools.js";
import { Workspace } from "./workspace.js";

/** The cores that this process may use, within a container's quota too. */
function usableCores(): number {
  const [quota, period] = (readText("/sys/fs/cgroup/cpu.max") ?? "").split(" ").map(Number);
  return Math.min(
    availableParallelism(),
    quota && period ? Math.ceil(quota / period) : Number.POSITIVE_INFINITY,
  );
}

/** One operation's hold on a project: its lock, its store and, once needed, its working copies. */
export class Session {
  readonly profile = new Profile();
  private opened: Workspace | undefined;

  constructor(
    readonly project: Project,
    readonly store: Store,
    readonly context: Context,
    /** The interpreter, if the user chose it now or for the last run. */
    readonly chosenPython: string | undefined,
    /** As the settings list it, and the command or the last run's. */
    readonly disposable: string[] = [],
  ) {}

  jobs(asked?: number): number {
    return asked ?? this.project.settings.jobs ?? usableCores();
  }

  /** The first call copies the project. `tools` go last on the path of its copies, with pytest. */
  async workspace(tools: Tool[] = []): Promise<Workspace> {
    if (this.opened) return this.opened;
    const { interpreter, layout } = this.project;
    if (layout.tests.driver === "pytest") checkPytest(interpreter);
    const needed = [await ensureTool(interpreter, "pytest", this.context), ...tools];
    if (layout.needsPytestDjango)
      needed.push(await ensureTool(interpreter, "pytest-django", this.context));
    this.context.onProgress?.({ stage: "Copying the project" });
    this.opened = new Workspace(
      this.project,
      needed.flatMap(({ folder }) => folder ?? []),
      new Disposable(this.project.root, this.disposable),
    );
    return this.opened;
  }

  async close(): Promise<void> {
    await this.opened?.close();
  }
}

/** Runs `work` as the project's only writer. Sessions do not nest. */
export function withSession<T>(
  input: ProjectInput & { disposable?: string[] },
  context: Context,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const root = findRoot(input.project);
  const places: Places = { root, store: join(root, STORE_FOLDER) };
  return withLock(root, context, () =>
    withStore(root, async (store) => {
      places.cache = claimCache(root);
      const isChosen = input.python !== undefined || input.venv !== undefined;
      const { python: last, disposable = [] } = store.run.read() ?? {};
      const remembered = !isChosen && last !== undefined && isFile(last) ? last : undefined;
      const project = await discoverProject(
        root,
        remembered ? { python: remembered } : input,
        context,
      );
      const session = new Session(
        project,
        store,
        context,
        isChosen ? project.interpreter.executable : remembered,
        [...(project.settings.disposable ?? []), ...(input.disposable ?? disposable)],
      );
      try {
        return await work(session);
      } finally {
        await session.close();
      }
    }),
  ).catch((error) => {
    throw diagnose(error, places);
  });
}
