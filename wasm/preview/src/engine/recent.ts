/** Remembers the last few results that were asked for. */
export class Recent<T> {
  /** The idlest first. */
  readonly #results = new Map<string, T>();

  constructor(private readonly most: number) {}

  async get(key: string, make: () => T | Promise<T>): Promise<T> {
    const result = this.#results.get(key) ?? (await make());
    this.#results.delete(key);
    this.#results.set(key, result);
    if (this.#results.size > this.most) this.#results.delete(this.#results.keys().next().value as string);
    return result;
  }
}
