import { App, type Source } from '../shared/ops/app-shapes.ts';
import { parse } from '../shared/parse.ts';

const KEY = '/etc/apt/keyrings/holm-app';
const LIVE = '/var/cache/holm-apt';
const LIST = '/etc/apt/sources.list.d/holm-app.list';

/** The shell commands with which root installs packages, and leaves no downloads behind. */
export function installCommands(packages: string[]): string[] {
  return [
    'export DEBIAN_FRONTEND=noninteractive',
    'apt-get update --error-on=any',
    // Without Pattern-Only, apt reads an unknown name with a dot in it as a regular expression.
    `apt-get install -y --no-install-recommends -o APT::Cmd::Pattern-Only=true -o Dpkg::Options::=--force-unsafe-io ${packages.join(' ')}`,
    'apt-get clean',
    'rm -rf /var/lib/apt/lists/*',
  ];
}

/**
 * One shell command that installs an app. Its source is trusted for that command alone, so it cannot supply
 * a later install, or clash with a source that its package adds.
 */
export function installAppCommand(app: App): string {
  // These reach a shell, so they are checked here whoever the caller is.
  const { packages = [], source } = parse(App, { packages: app.packages, source: app.source }, 'app');
  return `(${[...(source ? trustCommands(source) : []), ...installCommands(packages)].join(' && ')})`;
}

/**
 * The same in a running box, whose root can neither change a file's owner nor become apt's own user. Installs take
 * turns, and each first finishes one that was cut short.
 */
export function liveInstallCommand(app: App): string[] {
  const settings = [
    'APT::Sandbox::User "root";',
    // The usual folder belongs to apt's user.
    `Dir::Cache::archives "${LIVE}";`,
    'Dpkg::Options:: "--force-not-root";',
  ];
  const script = [
    `export APT_CONFIG=${LIVE}/apt.conf DEBIAN_FRONTEND=noninteractive`,
    `mkdir -p ${LIVE}/partial`,
    `echo '${settings.join(' ')}' > $APT_CONFIG`,
    'dpkg --force-not-root --configure --pending',
    installAppCommand(app),
  ];
  return ['flock', '/root', 'sh', '-c', script.join('; ')];
}

function trustCommands({ key_url, list }: Source): string[] {
  return [
    `trap 'rm -f ${KEY}* ${LIST}' EXIT`,
    `/usr/lib/apt/apt-helper download-file '${key_url}' ${KEY}`,
    // apt tells a key's form by the name of its file.
    `key=${KEY}.$(grep -q 'BEGIN PGP' ${KEY} && echo asc || echo gpg)`,
    `install -m 644 ${KEY} $key`,
    `echo "deb [signed-by=$key]" '${list}' > ${LIST}`,
  ];
}
