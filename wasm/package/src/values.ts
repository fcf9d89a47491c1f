import type { PlainObject } from "./types.js";

/** A layer of values. */
export class Values {
  readonly #layer: object;

  private constructor(layer: object) {
    this.#layer = layer;
  }

  /** Values as a file would give them. A plain object stands for this too. */
  static map(values: PlainObject): Values {
    return new Values({ map: values });
  }

  /** The text of a values file. `name` is what diagnostics call it. */
  static yaml(text: string, name?: string): Values {
    return new Values({ yaml: { text, name } });
  }

  /** `--values`: the path of a values file. Node only. */
  static file(path: string): Values {
    return new Values({ file: path });
  }

  /** `--set`: `a.b=1,list={x,y}`. */
  static set(assignments: string): Values {
    return new Values({ set: assignments });
  }

  /** `--set-string`: as `set`, but every value is a string. */
  static setString(assignments: string): Values {
    return new Values({ setString: assignments });
  }

  /** `--set-json`: `a.b=[1,2]`, or a whole JSON object. */
  static setJson(assignments: string): Values {
    return new Values({ setJson: assignments });
  }

  /** `--set-file`: `key=path`. Node only. */
  static setFile(assignments: string): Values {
    return new Values({ setFile: assignments });
  }

  /** `--set-literal`: one `key=value`, with no escapes in the value. */
  static setLiteral(assignment: string): Values {
    return new Values({ setLiteral: assignment });
  }

  /** @internal The layers of a request, in the form of its JSON. */
  static layersOf(values: unknown): object[] {
    return [values].flat().map((layer) => (layer instanceof Values ? layer.#layer : { map: layer }));
  }
}
