export interface Sample {
  ms: number;
  bytes?: number;
}

/** Does the work once, checks its effect, and says what the work alone took. */
export type Trial<Rig> = (rig: Rig) => Promise<Sample>;

export interface Row<Rig> {
  work: string;
  /** Ways to do it with holm, and with other tools. Each of the first is compared with each of the second. */
  holm: Record<string, Trial<Rig>>;
  peers: Record<string, Trial<Rig>>;
}

export async function timed<T>(work: () => Promise<T>): Promise<{ ms: number; value: T }> {
  const start_ms = performance.now();
  const value = await work();
  return { ms: performance.now() - start_ms, value };
}
