import { BOX_PATHS } from '../../shared/boot.ts';

/** Each screen has a D-Bus of its own, or a second start of an application would open its window on the first one's screen. */
export function sessionBusOf(screen: number): string {
  return `unix:path=${BOX_PATHS.run}/bus-${screen}.sock`;
}

/** The daemon starts the accessibility bus, and any other service, when it is first asked for. */
export function sessionBusCommand(screen: number): [string, ...string[]] {
  return [
    'dbus-daemon',
    '--session',
    '--nofork',
    '--nopidfile',
    '--nosyslog',
    `--address=${sessionBusOf(screen)}`,
  ];
}
