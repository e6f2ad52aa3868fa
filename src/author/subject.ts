import { basename, dirname, join, relative } from "node:path";
import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import type { SourceFile } from "../model/outline.js";
import { newTestPath } from "../new-tests/paths.js";
import type { Destination } from "../new-tests/test-files.js";
import {
  type Analysis,
  type AnalyzedFunction,
  analyzeFile,
  functionsNamed,
} from "../project/analysis.js";
import { importName } from "../project/layout.js";
import { readOutlines } from "../project/outlines.js";
import type { Project } from "../project/project.js";
import { readText } from "../system/files.js";
import { askHelper } from "../system/helper.js";

export const frameworkSchema = z.enum(["pytest", "unittest"]);
export type Framework = z.infer<typeof frameworkSchema>;

const MOST_FUNCTIONS = 300;
const MOST_FILES_READ = 200;
const MODULE_NAME = /^[\p{ID_Start}_]\p{ID_Continue}*(\.[\p{ID_Start}_]\p{ID_Continue}*)*$/u;
const BODILESS = /(^|\.)(overload|abstractmethod)$/;

/** The file to write tests for, and how this project would have them written. */
export interface TestedFile {
  source: SourceFile;
  /** The functions to write tests for. */
  functions: AnalyzedFunction[];
  everyFunction: AnalyzedFunction[];
  framework: Framework;
  destination: Destination;
  /** One of the project's own test files. */
  example?: ExistingTests;
}

export interface SubjectChoice {
  path: string;
  functions: string[];
  framework?: Framework | undefined;
  /** Ends the new file's name. */
  suffix?: string;
}

type ExistingTests = { path: string; text: string };

const frameworkOf = ({ text }: ExistingTests): Framework =>
  /^class \w+\(.*TestCase\b/m.test(text) ? "unittest" : "pytest";

function usualFramework(tests: ExistingTests[]): Framework {
  const inUnittest = tests.filter((file) => frameworkOf(file) === "unittest");
  return inUnittest.length > tests.length / 2 ? "unittest" : "pytest";
}

function chosenFunctions(
  analysis: Analysis,
  { path, functions: names }: SubjectChoice,
): AnalyzedFunction[] {
  const named = names.flatMap((name) => functionsNamed(analysis, name, path));
  const functions = analysis.functions.filter(
    (each) =>
      (names.length > 0 ? named.includes(each) : !each.isNested) &&
      !each.decorators.some((decorator) => BODILESS.test(decorator)),
  );
  if (functions.length === 0)
    throw new MutsieveError(`${path} has no function to test.`, "Give a file that has some.");
  if (functions.length > MOST_FUNCTIONS) {
    throw new MutsieveError(
      `${path} has ${functions.length} functions, and the limit for one call is ${MOST_FUNCTIONS}.`,
      "Name some of them (--function, or function_names).",
    );
  }
  return functions;
}

/** A script outside any package is imported from its own folder, as its neighbours import it. */
function importOf(
  project: Project,
  path: string,
  { imports }: Analysis,
): { module: string; folder: string } {
  const dotted = importName(project.layout, path);
  const folders = dirname(path).split("/");
  const isInPackage = folders.some((_, index) =>
    project.tree.entries.has(join(...folders.slice(0, index + 1), "__init__.py")),
  );
  const importsNeighbour = imports.some(({ module }) =>
    project.tree.entries.has(join(dirname(path), `${module}.py`)),
  );
  const isScript =
    !isInPackage &&
    (importsNeighbour || !MODULE_NAME.test(dotted) || !project.layout.sources.includes(path));
  const module = isScript ? basename(path, ".py") : dotted;
  if (!MODULE_NAME.test(module) || module === "__init__") {
    throw new MutsieveError(
      `No test can import ${path}, as "${module}" is not a module's name.`,
      "Rename it with letters, digits and underscores, or name the folder above its package as the project.",
    );
  }
  const depth = module.split(".").length + Number(basename(path) === "__init__.py");
  return { module, folder: join(path, "../".repeat(depth), ".").replace(/\/$/, "") };
}

/** Whether the project's own interpreter finds the module, with no help from a test run. */
async function isInstalled(project: Project, module: string, context: Context): Promise<boolean> {
  const [top = ""] = module.split(".");
  const { places } = await askHelper(
    "syntax.locate",
    { modules: [top] },
    z.object({ places: z.record(z.string(), z.array(z.string())) }),
    { python: project.interpreter.executable, flags: ["-B"], cwd: "/", signal: context.signal },
  );
  return (places[top] ?? []).length > 0;
}

function pathStatement(testPath: string, folder: string): string {
  const up = relative(dirname(testPath), ".").split("/").filter(Boolean).length;
  const down = folder === "." ? "" : ` / ${JSON.stringify(folder)}`;
  return `sys.path.insert(0, str(Path(__file__).resolve().parents[${up}]${down}))`;
}

export async function findSubject(
  project: Project,
  choice: SubjectChoice,
  context: Context,
): Promise<TestedFile> {
  const { root, layout, tree } = project;
  const { path } = choice;
  const analysis = await analyzeFile(project.interpreter.executable, root, path, context);
  const functions = chosenFunctions(analysis, choice);
  if (layout.testFiles.includes(path) || !tree.entries.has(path)) {
    throw new MutsieveError(
      `${path} is a test file, or lies in a folder that mutsieve does not copy.`,
      "Give a file of the project's own code.",
    );
  }
  const { files, problems } = await readOutlines(project, root, [path], context);
  const [source] = files;
  if (!source)
    throw new MutsieveError(`${path} cannot be used: ${problems[0]?.problem}.`, "Correct it.");
  const { module, folder } = importOf(project, path, analysis);
  const tests = layout.testFiles
    .slice(0, MOST_FILES_READ)
    .map((file) => ({ path: file, text: readText(join(root, file)) ?? "" }));
  const word = module.split(".").at(-1) ?? module;
  const related = tests.filter(({ text }) => text.includes(word));
  const framework =
    choice.framework ?? (layout.tests.driver === "unittest" ? "unittest" : usualFramework(tests));
  const beside = related.map((file) => file.path);
  const usual = newTestPath(project, { source: path, suffix: choice.suffix, beside });
  const isSingleFile =
    tests.length === 0 && dirname(path) === "." && !tree.entries.has(dirname(usual));
  const testPath = isSingleFile ? basename(usual) : usual;
  const isOnPathOfTests =
    layout.importRoots.includes(folder) &&
    tests.length > 0 &&
    !tests.some(({ text }) => /^sys\.path\./m.test(text));
  const isImportable =
    dirname(testPath) === folder ||
    isOnPathOfTests ||
    (await isInstalled(project, module, context));
  const sameName = related.filter((file) => basename(file.path).includes(word));
  return {
    source,
    functions,
    everyFunction: analysis.functions,
    framework,
    destination: {
      path: testPath,
      module,
      pathSetUp: isImportable ? undefined : pathStatement(testPath, folder),
    },
    example: [...sameName, ...related, ...tests].find((file) => frameworkOf(file) === framework),
  };
}
