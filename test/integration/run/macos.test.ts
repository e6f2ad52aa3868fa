// What macOS does otherwise, simulated. verdicts.test.ts has the fork that crashes.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { discoverProject } from "../../../dist/project/project.js";
import { Disposable } from "../../../dist/workspace/disposable.js";
import { Workspace } from "../../../dist/workspace/workspace.js";
import { Project, python, scratchFolder } from "../../support/project.js";
import { SMALL, SMALL_STATUSES } from "../../support/samples.js";

test("a refused memory limit, a long TMPDIR and folders behind links change nothing", async () => {
  const [real, link] = [scratchFolder(), join(scratchFolder(), "link")];
  const temporary = "t".repeat(90 - link.length);
  mkdirSync(join(real, temporary));
  mkdirSync(join(real, "cache"));
  symlinkSync(join(process.env.MUTSIEVE_CACHE_DIR, "tools"), join(real, "cache/tools"));
  symlinkSync(python().replace("/bin/python", ""), join(real, "env"));
  symlinkSync(real, link);
  const project = new Project(
    {
      ...SMALL,
      "conftest.py": `
        import os, resource

        def setrlimit(kind, limits, real=resource.setrlimit):
            if kind in (resource.RLIMIT_DATA, resource.RLIMIT_AS):
                raise ValueError("current limit exceeds maximum limit")
            real(kind, limits)

        resource.setrlimit = setrlimit
        del os.waitid
      `,
      "test_places.py": `
        import os, socket, tempfile, uuid
        import shop

        def test_socket():
            with socket.socket(socket.AF_UNIX) as server:
                server.bind(os.path.join(tempfile.gettempdir(), "server.socket"))
            os.remove(os.path.join(tempfile.gettempdir(), "server.socket"))

        def test_outside():
            with open(os.path.join(os.environ["LINK"], uuid.uuid4().hex), "w") as file:
                file.write(str(shop.is_adult(30)))
      `,
    },
    {
      python: join(link, "env/bin/python"),
      env: { TMPDIR: join(link, temporary), MUTSIEVE_CACHE_DIR: join(link, "cache"), LINK: link },
    },
  );
  const { exitCode, stderr } = await project.mutsieve("run", "--jobs", "2");
  expect([exitCode, stderr]).toEqual([0, expect.not.stringMatching(/slower|one job/)]);
  expect(await project.statuses()).toEqual(SMALL_STATUSES);
  expect(await project.json("run")).toMatchObject({ judged: 0, guarded: 0 });
});

test("a change is never written through a link that leads out of the copy", async () => {
  const project = new Project(SMALL);
  const workspace = new Workspace(
    await discoverProject(project.root, { python: project.python }, {}),
    [],
    new Disposable(project.root, []),
  );
  const copy = workspace.copy();
  // On macOS a path in another letter case led through such a link to the user's own folder.
  symlinkSync(project.root, join(copy.root, "real"));
  const before = project.snapshot();
  for (const path of ["real/shop.py", "real/new/file.py"])
    expect(() => copy.write(path, "mutant")).toThrow("outside mutsieve's copy");
  workspace.close();
  expect([project.snapshot(), existsSync(project.path("new"))]).toEqual([before, false]);
});
