import type { DisplayServer, Feature } from './ops/spec.ts';

/** The features of a box whose spec lists none. */
export function defaultFeatures(server: DisplayServer = 'x11'): Feature[] {
  const features: Feature[] = ['accessibility', 'dock', 'video', 'wide_fonts'];
  return server === 'wayland' ? [...features, 'x11_apps'] : features;
}
