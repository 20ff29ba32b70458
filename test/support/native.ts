import { defaultFeatures } from '../../shared/features.ts';
import { RUNTIMES } from './runtimes.ts';

const TOOLKITS = ['python3-gi', 'gir1.2-gtk-3.0', 'gir1.2-gtk-4.0', 'python3-pyqt6', 'python3-pyatspi'];

/** Launch options for the one image that has native applications. Docker builds it on the default image's layers. */
export function nativeDesktop(desktop = {}) {
  return {
    placement: { runtime: RUNTIMES.includes('docker') ? 'docker' : undefined },
    spec: {
      desktop: {
        features: [...defaultFeatures(), 'audio'],
        packages: [...TOOLKITS, 'gimp', 'mousepad'],
        ...desktop,
      },
    },
  };
}

/** The same toolkits under sway. */
export function waylandDesktop(desktop = {}) {
  return nativeDesktop({
    server: 'wayland',
    features: [...defaultFeatures('wayland'), 'audio'],
    packages: [...TOOLKITS, 'qt6-wayland', 'mousepad', 'wl-clipboard'],
    ...desktop,
  });
}

/** Starts a program that outlives the call. */
export function start(computer, argv, options) {
  return computer.exec(['sh', '-c', 'setsid "$@" >>/tmp/started.log 2>&1 &', 'sh', ...argv], options);
}
