/** A search for several words, in any order and any case. */
export class Search {
  /** Finds each of the words. */
  readonly pattern: RegExp;
  readonly #words: RegExp[];

  private constructor(words: string[]) {
    const sources = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.#words = sources.map((source) => new RegExp(source, "i"));
    this.pattern = new RegExp(sources.join("|"), "gi");
  }

  static of(text: string): Search | undefined {
    return text.trim() ? new Search(text.trim().split(/\s+/)) : undefined;
  }

  /** The items that have every word, those with more of them in their name first. */
  rank<T>(items: T[], nameOf: (item: T) => string, textOf: (item: T) => string = () => ""): T[] {
    const found = items.flatMap((item) => {
      const notInName = this.#words.filter((word) => !word.test(nameOf(item)));
      return notInName.every((word) => word.test(textOf(item))) ? { item, distance: notInName.length } : [];
    });
    return found.sort((first, second) => first.distance - second.distance).map(({ item }) => item);
  }
}
