import type { Backend } from '../backend.ts';

const MAX_MIB = 256;

/** Forgets everything when the process ends. */
export function memoryBackend(): Backend {
  const values = new Map<string, Uint8Array>();
  let bytes = 0;

  function set(key: string, value: Uint8Array): void {
    const then = bytes + value.length - (values.get(key)?.length ?? 0);
    if (then > MAX_MIB * 1024 ** 2)
      throw new Error(`it would pass its limit of ${MAX_MIB} MiB. Remove saved states`);
    values.set(key, Uint8Array.from(value));
    bytes = then;
  }

  return {
    where: "in this server's memory",
    get: async (key) => values.get(key),
    put: async (key, value) => set(key, value),
    async create(key, value) {
      if (values.has(key)) return false;
      set(key, value);
      return true;
    },
    async delete(key) {
      bytes -= values.get(key)?.length ?? 0;
      values.delete(key);
    },
    keys: async (prefix) => [...values.keys()].filter((key) => key.startsWith(prefix)).sort(),
    close: async () => {},
  };
}
