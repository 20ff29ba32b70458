import type { Box, RuntimeInfo } from '../../shared/ops/boxes.ts';
import type { Entry, Registry } from './registry.ts';

/** The longest that a box may live on this runtime, by its own limit or by the operator's. */
export function maxLifetimeSecs({ fields, runtime }: Entry): number | null {
  const limits = [fields.max_lifetime, runtime.can.max_lifetime_secs].filter(
    (secs) => typeof secs === 'number',
  );
  return limits.length > 0 ? Math.min(...limits) : null;
}

export async function describeRuntimes(registry: Registry, boxes: Box[]): Promise<RuntimeInfo[]> {
  const checked = await Promise.all(
    registry.entries.map(async (entry) => ({ entry, health: await entry.runtime.health() })),
  );
  const default_name = registry.preferred ?? checked.find(({ health }) => health.ready)?.entry.name;
  return checked.map(({ entry, health }) => {
    const { name, provider, source, runtime } = entry;
    const { provider: _provider, enabled: _enabled, ...fields } = entry.fields;
    return {
      name,
      provider,
      source,
      place: runtime.place,
      environment: { kind: runtime.kind, info: health.ready ? health.info : null },
      state: health.ready ? 'ready' : { unavailable: { why: health.why } },
      default: name === default_name,
      fields,
      secrets: [],
      can: { ...runtime.can, max_lifetime_secs: maxLifetimeSecs(entry) },
      boxes: boxes.filter((box) => box.runtime === name).length,
    };
  });
}
