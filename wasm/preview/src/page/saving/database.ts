/** IndexedDB, with promises. */

/** Each folder of a host has a preview of its own. */
export const FOLDER = new URL("./", location.href).pathname;

export function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export function openDatabase(name: string, stores: string[]): Promise<IDBDatabase> {
  const request = indexedDB.open(name);
  request.onupgradeneeded = () => stores.map((store) => request.result.createObjectStore(store));
  return outcome(request);
}

/** Resolves once all that `use` wrote is stored. `use` may wait for nothing but its own requests. */
export async function transact<T>(
  database: IDBDatabase,
  mode: IDBTransactionMode,
  use: (store: (name: string) => IDBObjectStore) => Promise<T>,
): Promise<T> {
  const transaction = database.transaction([...database.objectStoreNames], mode);
  const ended = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [result] = await Promise.all([use((name) => transaction.objectStore(name)), ended]);
  return result;
}
