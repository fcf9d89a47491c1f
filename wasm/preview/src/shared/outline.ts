/** Follows the keys of block YAML by indentation alone, so it also reads text that is half typed. */

/** Stands for an item of a list in a path. */
export const ITEM = "[]";

const LINE = /^( *)((?:- +)*)(?:("[^"]*"|'[^']*'|[^\s#'"{[][^:#]*):(?: |$))?/;

export class Outline {
  #open: { indent: number; key: string }[] = [];

  /** The keys that lead to the end of the last line. */
  get path(): string[] {
    return this.#open.map(({ key }) => key);
  }

  /** Takes the next line that is not blank or a comment, and tells whether it has a key. */
  read(line: string): boolean {
    const [, spaces = "", dashes = "", key] = LINE.exec(line) ?? [];
    // A list may stand at the indentation of its key, so a dash counts as half a step further in.
    for (const { index } of dashes.matchAll(/-/g)) this.#enter(spaces.length + index + 0.5, ITEM);
    const indent = spaces.length + dashes.length;
    this.#enter(indent, key?.replace(/^(["'])(.*)\1$/, "$2"));
    return key !== undefined;
  }

  #enter(indent: number, key: string | undefined): void {
    while ((this.#open.at(-1)?.indent ?? -1) >= indent) this.#open.pop();
    if (key !== undefined) this.#open.push({ indent, key });
  }
}

export function isBlankOrComment(line: string): boolean {
  return /^\s*(#|$)/.test(line);
}

/** The keys that lead to the last of these lines, as far as the first list. */
export function keysAt(lines: Iterable<string>): string[] {
  const outline = new Outline();
  for (const line of lines) if (!isBlankOrComment(line)) outline.read(line);
  const { path } = outline;
  return path.includes(ITEM) ? path.slice(0, path.indexOf(ITEM)) : path;
}
