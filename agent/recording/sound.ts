import { BOX_PATHS } from '../../shared/boot.ts';

/** Where a screen's programs play their sound. Only a recording listens. */
export const SPEAKERS = 'speakers';

export function soundSocketOf(screen: number): string {
  return `${BOX_PATHS.run}/pulse-${screen}.sock`;
}

export function soundServerCommand(screen: number): [string, ...string[]] {
  return [
    'pulseaudio',
    ...[
      '-n',
      '--daemonize=no',
      '--use-pid-file=no',
      '--exit-idle-time=-1',
      '--realtime=no',
      '--high-priority=no',
    ],
    // Without norewinds it mixes two seconds ahead, and a recording would get its first sound that late.
    `--load=module-null-sink sink_name=${SPEAKERS} norewinds=1`,
    `--load=module-native-protocol-unix socket=${soundSocketOf(screen)} auth-anonymous=1 auth-cookie-enabled=0`,
  ];
}
