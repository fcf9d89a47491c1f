/** The files of the package that are fetched only by the programs that need them. */

import { CharthouseError, ioError } from "./error.js";
import { bytesOf, platform } from "./platform.js";

/** @internal */
export class DataFile<T> {
  #content?: T;

  constructor(
    private readonly what: string,
    private readonly loader: string,
    private readonly bundled: () => URL,
    private readonly unpack: (file: Uint8Array) => T,
  ) {}

  async load(file?: URL | string | Uint8Array): Promise<void> {
    try {
      this.#content ??= this.unpack(
        await bytesOf(ArrayBuffer.isView(file) ? file : await platform.fetch(file ?? this.bundled())),
      );
    } catch (cause) {
      throw ioError(this.what, cause);
    }
  }

  /** The content, if it is loaded or can be read at once. */
  get content(): T | undefined {
    try {
      this.#content ??= platform.readFile && this.unpack(platform.readFile(this.bundled()));
    } catch {
      // A bundler has left the file behind, so the caller has to say where it is.
    }
    return this.#content;
  }

  lack(): CharthouseError {
    const message = `this needs ${this.what}: call \`await ${this.loader}()\`, then try again`;
    return new CharthouseError({ code: "io", message, retryable: true });
  }
}

/** @internal Each TZif file in base64, by its zone's name. */
export const timeZones: DataFile<Map<string, string>> = new DataFile(
  "the time zones",
  "loadTimeZones",
  () => new URL("./zones.json", import.meta.url),
  (file) => {
    const packed: [data: string, names: string[]][] = JSON.parse(new TextDecoder().decode(file));
    return new Map(packed.flatMap(([data, names]) => names.map((name) => [name, data] as const)));
  },
);

/** @internal Lint's own code is the file's last line, in base64, so that a site has one file to serve for lint. */
export const kubernetesSchemas: DataFile<{ schemas: Uint8Array; code: WebAssembly.Module }> = new DataFile(
  "the Kubernetes schemas",
  "loadKubernetesSchemas",
  () => new URL("./kubernetes-schemas.txt", import.meta.url),
  (file) => {
    const [schemas = "", base64] = new TextDecoder().decode(file).split(/^code /m);
    // Some hosts answer any path with their front page.
    if (!/^versions \d/m.test(schemas) || !base64) throw new Error("the file holds something else");
    const code = new WebAssembly.Module(Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
    return { schemas: new TextEncoder().encode(schemas), code };
  },
);

/** @internal */
export const jinja: DataFile<WebAssembly.Module> = new DataFile(
  "the Jinja engine",
  "loadJinja",
  () => new URL("./jinja.wasm", import.meta.url),
  (file) => new WebAssembly.Module(file as Uint8Array<ArrayBuffer>),
);

/** @internal */
export const unitTests: DataFile<WebAssembly.Module> = new DataFile(
  "the runner of unit tests",
  "loadUnitTests",
  () => new URL("./unittest.wasm", import.meta.url),
  (file) => new WebAssembly.Module(file as Uint8Array<ArrayBuffer>),
);

/**
 * Fetches the runner of unit tests, by default from the package's `unittest.wasm`, and what `loadKubernetesSchemas`
 * does unless that has been called. Until then, outside Node, `unitTest` throws a retryable `io` error.
 */
export async function loadUnitTests(url?: URL | string): Promise<void> {
  await Promise.all([unitTests.load(url), kubernetesSchemas.load()]);
}

/**
 * Fetches the part of the engine that runs Jinja, by default from the package's `jinja.wasm`. Until then, outside Node,
 * rendering or linting a chart with Jinja templates throws a retryable `io` error.
 */
export function loadJinja(url?: URL | string): Promise<void> {
  return jinja.load(url);
}

/**
 * Fetches the time zones, by default from the package's `zones.json`. Until then, outside Node, a render that names a
 * zone throws a retryable `io` error.
 */
export function loadTimeZones(url?: URL | string): Promise<void> {
  return timeZones.load(url);
}

/**
 * Fetches what lint knows of Kubernetes, by default from the package's `kubernetes-schemas.txt`, or takes that
 * file's bytes. Until then, outside Node, `lint` throws a retryable `io` error.
 */
export function loadKubernetesSchemas(file?: URL | string | Uint8Array): Promise<void> {
  return kubernetesSchemas.load(file);
}
