import type { Feature } from './ops/spec.ts';

/** The features of a box whose spec lists none. */
export function defaultFeatures(server: 'x11' | 'wayland' = 'x11'): Feature[] {
  const features: Feature[] = ['accessibility', 'dock', 'video', 'wide_fonts'];
  return server === 'wayland' ? [...features, 'x11_apps'] : features;
}
