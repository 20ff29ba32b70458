import type { Database, Gap, ObjectStore, StorageApi } from '../logins/storage-api.ts';
import { fromJson, toJson, Uncarried } from './structured-json.ts';

const PAGE_RECORDS = 200;

export const storage: StorageApi = {
  readItems(area) {
    const stored = window[area];
    const names = Array.from({ length: stored.length }, (_, index) => stored.key(index) ?? '');
    const items = Object.fromEntries(names.map((name) => [name, stored.getItem(name) ?? '']));
    return { origin: location.origin, items };
  },

  writeItems(area, items) {
    try {
      for (const [name, value] of Object.entries(items)) window[area].setItem(name, value);
    } catch (error) {
      return reasonOf(error);
    }
  },

  databaseNames: async () => (await indexedDB.databases()).flatMap(({ name }) => name ?? []),

  async readDatabase(name, max_chars) {
    const connection = await answerOf(indexedDB.open(name));
    const database: Database = { name, version: connection.version, stores: [] };
    const gaps = new Map<string, Gap>();
    let chars = 0;
    try {
      for (const store of connection.objectStoreNames) {
        const saved = describe(connection.transaction(store).objectStore(store));
        database.stores.push(saved);
        for await (const [key, value] of recordsOf(connection, store)) {
          try {
            const record: [unknown, unknown] = [await toJson(key), await toJson(value)];
            chars += JSON.stringify(record).length;
            if (chars > max_chars) return 'too large';
            saved.records.push(record);
          } catch (error) {
            const what = error instanceof Uncarried ? error.message : 'a value that cannot be read';
            const gap = gaps.get(store + what) ?? { database: name, store, records: 0, what };
            gaps.set(store + what, { ...gap, records: gap.records + 1 });
          }
        }
      }
      return { database, gaps: [...gaps.values()] };
    } finally {
      connection.close();
    }
  },

  writeDatabase: (database, in_use) => write(database, in_use).then(() => undefined, reasonOf),
};

/** A few at a time, because encoding a record outlasts a transaction. */
async function* recordsOf(connection: IDBDatabase, name: string): AsyncGenerator<[IDBValidKey, unknown]> {
  for (let range: IDBKeyRange | undefined; ; ) {
    const store = connection.transaction(name).objectStore(name);
    const [keys, values] = await Promise.all([
      answerOf(store.getAllKeys(range, PAGE_RECORDS)),
      answerOf(store.getAll(range, PAGE_RECORDS)),
    ]);
    for (const [index, key] of keys.entries()) yield [key, values[index]];
    if (keys.length < PAGE_RECORDS) return;
    range = IDBKeyRange.lowerBound(keys.at(-1), true);
  }
}

function describe(store: IDBObjectStore): ObjectStore {
  const indexes = [...store.indexNames].map((name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return { name, key_path: keyPath, unique, multi_entry: multiEntry };
  });
  const { name, keyPath, autoIncrement } = store;
  return { name, key_path: keyPath ?? undefined, auto_increment: autoIncrement, indexes, records: [] };
}

async function write(database: Database, in_use: boolean): Promise<void> {
  // All is decoded before anything is replaced.
  const contents = await Promise.all(
    database.stores.map(async ({ name, records }) => ({
      name,
      records: await Promise.all(records.map((record) => Promise.all(record.map(fromJson)))),
    })),
  );
  const connection = (await openIfAlike(database)) ?? (await recreate(database, in_use));
  try {
    if (contents.length === 0) return;
    const transaction = connection.transaction(connection.objectStoreNames, 'readwrite');
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    try {
      for (const { name, records } of contents) {
        const store = transaction.objectStore(name);
        store.clear();
        for (const [key, value] of records)
          store.put(value, store.keyPath === null ? (key as IDBValidKey) : undefined);
      }
    } catch (error) {
      transaction.abort();
      await committed.catch(() => {});
      throw error;
    }
    await committed;
  } finally {
    connection.close();
  }
}

/** A database that has the saved layout already can be filled while a page has it open. */
async function openIfAlike({ name, version, stores }: Database): Promise<IDBDatabase | undefined> {
  const known = await indexedDB.databases();
  if (!known.some((each) => each.name === name && each.version === version)) return undefined;
  const connection = await answerOf(indexedDB.open(name));
  const names = connection.objectStoreNames;
  if (names.length === stores.length && stores.every((store) => names.contains(store.name)))
    return connection;
  connection.close();
}

async function recreate({ name, version, stores }: Database, in_use: boolean): Promise<IDBDatabase> {
  // Behind a request that is blocked, the site could not open its own database.
  if (in_use && (await storage.databaseNames()).includes(name)) throw blocked();
  await requireClosed(name);
  await answerOf(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name, key_path, auto_increment, indexes = [] } of stores) {
      const store = opening.result.createObjectStore(name, {
        keyPath: key_path,
        autoIncrement: auto_increment,
      });
      for (const { name, key_path, unique, multi_entry } of indexes)
        store.createIndex(name, key_path, { unique, multiEntry: multi_entry });
    }
  };
  return answerOf(opening);
}

/** A blocked deletion cannot be withdrawn, and would strike later. An upgrade is blocked alike, and can be undone. */
async function requireClosed(name: string): Promise<void> {
  const upgrade = indexedDB.open(name, Number.MAX_SAFE_INTEGER);
  upgrade.onupgradeneeded = () => upgrade.transaction?.abort();
  await answerOf(upgrade).catch((error) => {
    if (error.name !== 'AbortError') throw error;
  });
}

function answerOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    request.addEventListener('blocked', () => reject(blocked()));
  });
}

function blocked(): DOMException {
  return new DOMException('', 'Blocked');
}

/** The browser's own messages may quote a value, so only the name of an error is used. */
function reasonOf(error: unknown): string {
  const { name }: { name?: string } = Object(error);
  if (name === 'Blocked') return "another version of it may be in use, so close the site's tabs";
  return name === 'QuotaExceededError'
    ? "it is over the browser's quota"
    : `the browser refused it (${name})`;
}
