import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The path of a program on this machine. Tests that need one that is missing are skipped, but not in CI. */
export function hostProgram(name, ...also_in) {
  const folders = [...process.env.PATH.split(delimiter), '/usr/sbin', ...also_in];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path && process.env.CI) throw new Error(`CI runs every test, but ${name} is not installed.`);
  if (!path) console.warn(`Skipping the tests that need ${name}.`);
  return path;
}
