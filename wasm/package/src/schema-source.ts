/** A schema or a file of CustomResourceDefinitions, other than a plain object. */
export class SchemaSource {
  readonly #source: object;

  private constructor(source: object) {
    this.#source = source;
  }

  /** YAML or JSON text. `name` is what diagnostics call it; after a `#` it may point to a part of a schema. */
  static yaml(text: string, name?: string): SchemaSource {
    return new SchemaSource({ yaml: { text, name } });
  }

  /** The path of a file. Node only. */
  static file(path: string): SchemaSource {
    return new SchemaSource({ file: path });
  }

  /** @internal The sources of a request, in the form of its JSON. */
  static listOf(sources: unknown): object[] {
    return [sources].flat().map((source) => (source instanceof SchemaSource ? source.#source : { map: source }));
  }
}
