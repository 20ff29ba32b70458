import { createHash } from 'node:crypto';
import { appsIn } from '../../images/apps.ts';
import { CATALOG } from '../../images/catalog.ts';
import type { ImageChoice } from '../../images/image.ts';
import { HolmError } from '../../shared/errors.ts';
import { defaultFeatures } from '../../shared/features.ts';
import type { Apps } from '../../shared/ops/app-shapes.ts';
import type { DisplayServer, Feature, Spec } from '../../shared/ops/spec.ts';

/** A spec's desktop, with every default filled in and its lists in canonical order. */
export interface Desktop {
  server: DisplayServer;
  width: number;
  height: number;
  screens: number;
  features: Feature[];
  packages: string[];
}

export function desktopOf({ desktop = {} }: Spec): Desktop {
  const { server = 'x11', width = 1280, height = 800, screens = 1, features, packages = [] } = desktop;
  return {
    server,
    width,
    height,
    screens,
    features: asSet(features ?? defaultFeatures(server)),
    packages: asSet(packages),
  };
}

/** Refuses an app that is unknown, and a source that the policy does not allow. */
export function imageChoiceOf(spec: Spec): ImageChoice {
  const { apps = {}, policy } = spec;
  const custom = withCustomSource(apps);
  if (custom !== undefined && !policy?.custom_sources) {
    throw new HolmError(
      'bad_request',
      `The app ${custom} has a source outside the catalog, whose packages run as root in the build. If you trust it, set policy.custom_sources.`,
    );
  }
  const { server, features, packages } = desktopOf(spec);
  return { server, features, packages, apps };
}

/** The least spec that gives this image. */
export function specOf({ server, features, packages, apps = {} }: ImageChoice): Spec {
  return {
    desktop: { ...(server === 'wayland' && { server }), features, packages },
    apps,
    ...(withCustomSource(apps) !== undefined && { policy: { custom_sources: true } }),
  };
}

/** The first app whose source is none of the catalog's. */
function withCustomSource(apps: Apps): string | undefined {
  const trusted = Object.values(CATALOG).flatMap(({ source }) => (source ? digestOf(source) : []));
  return appsIn(apps).find(([, { source }]) => source && !trusted.includes(digestOf(source)))?.[0];
}

/** The same for specs that differ only in the order of keys, or in how they write the same features. */
export function specDigest(spec: Spec): string {
  const { features, packages } = desktopOf(spec);
  return digestOf({ apps: {}, policy: {}, ...spec, desktop: { ...spec.desktop, features, packages } });
}

/** The SHA-256 of a JSON value, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  const sha256 = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');
  const canonical = (item: unknown): unknown => {
    if (typeof item !== 'object' || item === null) return item;
    if (item instanceof Uint8Array) return sha256(item);
    if (Array.isArray(item)) return item.map(canonical);
    const fields = Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(fields.map(([key, field]) => [key, canonical(field)]));
  };
  return sha256(JSON.stringify(canonical(value)));
}

export function checkPolicy({ policy: { auth = 'none', bind } = {} }: Spec): void {
  if (bind === 'any' && auth === 'none')
    throw new HolmError(
      'bad_request',
      'A viewer beyond loopback needs a credential. Set policy.auth to "token" or "password".',
    );
}

function asSet<Item extends string>(items: Item[]): Item[] {
  return [...new Set(items)].sort();
}
