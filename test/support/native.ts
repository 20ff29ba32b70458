import { defaultFeatures } from '../../shared/features.ts';
import { RUNTIMES } from './runtimes.ts';
import { ON_WAYLAND } from './server.ts';

const TOOLKITS = ['python3-gi', 'gir1.2-gtk-3.0', 'gir1.2-gtk-4.0', 'python3-pyqt6', 'python3-pyatspi'];

/** The images that have native applications, one for each display server. Docker builds them on the default one's layers. */
export const NATIVE_IMAGES = {
  x11: { features: [...defaultFeatures(), 'audio'], packages: [...TOOLKITS, 'gimp', 'mousepad'] },
  wayland: {
    server: 'wayland',
    features: [...defaultFeatures('wayland'), 'audio'],
    packages: [...TOOLKITS, 'qt6-wayland', 'mousepad', 'wl-clipboard'],
  },
};

/** Launch options for the image with native applications, on the display server of this run. */
export function nativeDesktop(desktop = {}) {
  return {
    placement: { runtime: RUNTIMES.includes('docker') ? 'docker' : undefined },
    spec: { desktop: { ...NATIVE_IMAGES[ON_WAYLAND ? 'wayland' : 'x11'], ...desktop } },
  };
}

/** Starts a program that outlives the call. */
export function start(computer, argv, options) {
  return computer.exec(['sh', '-c', 'setsid "$@" >>/tmp/started.log 2>&1 &', 'sh', ...argv], options);
}
