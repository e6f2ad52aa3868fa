/** A place in a file: both are 1-based, and columns count UTF-16 units. */
export interface Position {
  line: number;
  column: number;
}

/** The offset at which the code of a file's exact text begins: after a byte-order mark, if any. */
export function codeStart(text: string): number {
  return text.startsWith("\ufeff") ? 1 : 0;
}

/** A file's exact text, byte-order mark and line ends included, split into lines as Python does. */
export class SourceText {
  private readonly starts: number[] = [0];

  constructor(readonly text: string) {
    for (const end of text.matchAll(/\r\n|\r|\n/g)) this.starts.push(end.index + end[0].length);
  }

  get lineCount(): number {
    return this.starts.length;
  }

  get newline(): string {
    return /\r\n|\r|\n/.exec(this.text)?.[0] ?? "\n";
  }

  /** Where the code of a line begins, which on line 1 is after a byte-order mark. */
  lineStart(line: number): number {
    if (line === 1) return codeStart(this.text);
    return this.starts[line - 1] ?? this.text.length;
  }

  /** Where a line ends, before its line break. */
  lineEnd(line: number): number {
    const next = this.starts[line];
    if (next === undefined) return this.text.length;
    return next - (next >= 2 && this.text.startsWith("\r\n", next - 2) ? 2 : 1);
  }

  /** Lines `first` to `last`, joined by plain newlines. */
  lines(first: number, last = first): string {
    return withPlainNewlines(this.text.slice(this.lineStart(first), this.lineEnd(last)));
  }

  position(offset: number): Position {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.starts[low] ?? 0) + 1 };
  }

  offset({ line, column }: Position): number {
    return (this.starts[line - 1] ?? this.text.length) + column - 1;
  }
}

export function withPlainNewlines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
