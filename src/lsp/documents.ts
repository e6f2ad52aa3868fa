import { existsSync, unwatchFile, watchFile } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Range } from "vscode-languageserver";
import { errorMessage } from "../model/errors.js";
import { qualifiedName } from "../model/outline.js";
import {
  type AnnotatedFunction,
  type AnnotatedGap,
  type Annotations,
  annotate,
} from "../operations/annotate.js";
import { ACCEPTED_FILE } from "../project/accepted-file.js";
import { MARKERS, nearestProject, realPathSoFar } from "../project/root.js";
import { databasePath } from "../store/database.js";
import { isWithin, readText } from "../system/files.js";
import { Placement } from "./placement.js";

/** The store may not exist yet, and `clean` removes it, so it is polled and not watched. */
const POLL_MS = 500;

interface Placed {
  range: Range;
  /** Its function differs from the one that was judged. */
  isEdited: boolean;
}
export type PlacedGap = AnnotatedGap & Placed;
export type PlacedFunction = Placed & AnnotatedFunction & { lastLine: number };

/** An open source file, with its results where they belong in the editor's text. */
export interface SourceView extends Omit<Annotations, "files"> {
  uri: string;
  root: string;
  path: string;
  gaps: PlacedGap[];
  functions: PlacedFunction[];
}

interface Document {
  root: string;
  path: string;
  text: string;
}

interface Listener {
  onChange(uri: string, view: SourceView | undefined): void;
  onRead(): void;
  onProblem(message: string): void;
}

/** The editor's open files, and the stored results of the projects that they are in. */
export class Documents {
  private readonly documents = new Map<string, Document>();
  private readonly views = new Map<string, SourceView>();
  private readonly results = new Map<string, Annotations | undefined>();
  private readonly problems = new Map<string, string>();
  /** Reads follow one another, so that an older one never replaces a newer one. */
  private reading: Promise<void> = Promise.resolve();

  constructor(
    private readonly onlyRoot: string | undefined,
    private readonly listener: Listener,
  ) {}

  /** A document that is not a file in a project is ignored. */
  open(uri: string, text: string): void {
    if (!uri.startsWith("file:///")) return;
    const file = realPathSoFar(fileURLToPath(uri));
    const root = this.onlyRoot ?? nearestProject(dirname(file));
    const isProject = this.onlyRoot || MARKERS.some((name) => existsSync(join(root, name)));
    if (!isProject || !isWithin(file, root)) return;
    this.documents.set(uri, { root, path: relative(root, file), text });
    if (!this.results.has(root)) {
      this.results.set(root, undefined);
      for (const path of resultFiles(root))
        watchFile(path, { interval: POLL_MS }, () => void this.read(root));
    }
    void this.read(root);
  }

  edit(uri: string, text: string): void {
    const document = this.documents.get(uri);
    if (!document) return;
    document.text = text;
    this.place(uri, document);
  }

  close(uri: string): void {
    const root = this.documents.get(uri)?.root;
    if (root === undefined) return;
    this.documents.delete(uri);
    this.views.delete(uri);
    this.listener.onChange(uri, undefined);
    if (this.inProject(root).length > 0) return;
    this.results.delete(root);
    for (const path of resultFiles(root)) unwatchFile(path);
  }

  saved(uri: string): Document | undefined {
    const document = this.documents.get(uri);
    if (document) void this.read(document.root);
    return document;
  }

  /** Compares the ASCII alone, as the editor decodes the file in a way of its own. */
  isUnsaved(uri: string): boolean {
    const ascii = (text = "") => text.replace(/[^ -~]/g, "");
    const open = this.documents.get(uri);
    return open !== undefined && ascii(open.text) !== ascii(readText(fileURLToPath(uri)));
  }

  /** The open source files, once the reads that have begun are done. */
  async sources(): Promise<SourceView[]> {
    await this.reading;
    return [...this.views.values()];
  }

  async source(uri: string): Promise<SourceView | undefined> {
    return (await this.sources()).find((view) => view.uri === uri);
  }

  /** Reads a project's results again. A problem is said once, and not at each save. */
  read(root: string): Promise<void> {
    this.reading = this.reading.then(async () => {
      const files = this.inProject(root).map(([, { path }]) => path);
      if (files.length === 0) return;
      const onNotice = (problem: string) => {
        if (this.problems.get(root) !== problem) this.listener.onProblem(problem);
        this.problems.set(root, problem);
      };
      const annotations = await annotate({ root, files }, { onNotice }).catch(
        (error: unknown) => void onNotice(errorMessage(error)),
      );
      if (this.results.has(root)) this.results.set(root, annotations);
      for (const [uri, document] of this.inProject(root)) this.place(uri, document);
      this.listener.onRead();
    });
    return this.reading;
  }

  private inProject(root: string): [string, Document][] {
    return [...this.documents].filter(([, document]) => document.root === root);
  }

  private place(uri: string, document: Document): void {
    const annotations = this.results.get(document.root);
    const view = annotations && viewOf(uri, document, annotations);
    if (view) this.views.set(uri, view);
    else if (!this.views.delete(uri)) return;
    this.listener.onChange(uri, view);
  }
}

const resultFiles = (root: string) => [databasePath(root), join(root, ACCEPTED_FILE)];

function viewOf(
  uri: string,
  { root, path, text }: Document,
  { files, ...project }: Annotations,
): SourceView | undefined {
  const file = files.get(path);
  const empty = { ...project, uri, root, path, gaps: [], functions: [] };
  if (!file?.source) return file && empty;
  const placement = new Placement(file.source, text);
  return {
    ...empty,
    gaps: file.gaps.map((gap) => {
      const { line, endLine } = gap.mutant;
      const owner = file.functions.find((each) => each.firstLine <= line && line <= each.endLine);
      const isEdited = placement.isEdited(owner?.firstLine ?? line, owner?.endLine ?? endLine);
      return { ...gap, range: placement.rangeOf(gap.mutant), isEdited };
    }),
    functions: file.functions.map((each) => ({
      ...each,
      name: qualifiedName(each),
      range: placement.lineRange(each.defLine),
      lastLine: placement.lineRange(each.endLine).end.line,
      isEdited: placement.isEdited(each.firstLine, each.endLine),
    })),
  };
}
