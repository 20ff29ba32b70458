import { NATIVE_IMAGES } from './native-images.ts';
import { RUNTIMES } from './runtimes.ts';
import { ON_WAYLAND } from './server.ts';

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
