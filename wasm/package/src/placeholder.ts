/** What the engine calls in place of the functions in `jinja.wasm`, until that is linked. */

export const JINJA_WANTED: unique symbol = Symbol("Jinja is not linked");

function want(): never {
  throw JINJA_WANTED;
}

/** The engine's imports of that name, which are numbered. */
export const placeholder: object = new Proxy({}, { get: () => want });
