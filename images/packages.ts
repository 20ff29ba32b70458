import type { Feature } from '../shared/ops/spec.ts';

/** What every box has. Recommended packages are not installed, so each need is named. */
export const CORE_PACKAGES = [
  'ca-certificates',
  'chromium',
  'dbus-bin',
  'dbus-daemon',
  'fontconfig',
  'fonts-dejavu-core',
  'fonts-liberation',
  'nodejs',
  'openbox',
  'procps',
  // Carries the link where a box has no port.
  'socat',
  'tigervnc-standalone-server',
  'tini',
  'x11-xkb-utils',
  'xdotool',
];

export const FEATURE_PACKAGES: Record<Feature, string[]> = {
  accessibility: ['at-spi2-core'],
  audio: ['pulseaudio', 'pulseaudio-utils'],
  dock: ['tint2', 'xterm'],
  video: ['ffmpeg'],
  wide_fonts: ['fonts-noto-cjk', 'fonts-noto-color-emoji', 'fonts-noto-core'],
  x11_apps: ['xwayland'],
};

/** What a Wayland box adds. It keeps the X11 programs too, so that both kinds share their large layers. */
export const WAYLAND_PACKAGES: { core: string[] } & Partial<Record<Feature, string[]>> = {
  core: ['sway', 'swaybg', 'wayvnc'],
  dock: ['librsvg2-common', 'waybar'],
};
