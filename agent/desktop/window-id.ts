/** A server may give a closed window's number to another. With the pid, an old id hits no new window. */
export function idOf(window: number, pid = 0): string {
  return `${window.toString(16)}-${pid}`;
}

export function numberOf(id: string): number {
  return Number.parseInt(id, 16);
}
