import { takeoverFileOf } from '../../shared/screen-layout.ts';
import type { DesktopFile } from './files.ts';

// xdotool chains commands, and takes a first word that is none for a script. Case does not matter to it.
const WRAPPER = `#!/bin/sh
# Refuses input while a person has taken the screen over, and in private refuses everything.
screen=\${DISPLAY##*:}
screen=\${screen%%.*}
state=${takeoverFileOf('$screen')}
[ -r "$state" ] && read -r takeover <"$state"
refuse() {
  echo "xdotool: a person has taken over this screen. Wait until they are done." >&2
  exit 1
}
case $takeover in
  *'"kind":"private"'*) refuse ;;
  *'"kind":"exclusive"'*)
    case $1 in get* | search | version | help | sleep | -h | --help | -v | --version) ;; *) refuse ;; esac
    printf '%s\\n' "$@" | grep -qiE '^(key(down|up)?|type|click|mouse[a-z_]+|window[a-z]+|set_[a-z_]+|behave[a-z_]*|exec)$' && refuse
    ;;
esac
exec /usr/bin/xdotool "$@"
`;

export const XDOTOOL_FILE: DesktopFile = { path: '/usr/local/bin/xdotool', text: WRAPPER, mode: 0o755 };
