import { HolmError } from '../../shared/errors.ts';
import { didYouMean } from '../../shared/suggest.ts';
import { PROVIDERS } from './providers.ts';
import type { Runtime } from './runtime.ts';
import { type CommonFields, readRuntimesFile } from './runtimes-file.ts';

/** A runtime under the name that users know it by. */
export interface Entry {
  name: string;
  provider: string;
  source: 'found' | 'file';
  fields: CommonFields;
  runtime: Runtime;
}

export class Registry {
  constructor(
    readonly entries: Entry[],
    /** The runtime that the runtimes file makes the default. */
    readonly preferred?: string,
  ) {}

  find(name: string): Entry | undefined {
    return this.entries.find((entry) => entry.name === name);
  }

  /** The runtime for a new box: the one named, else the default, else the first that answers. */
  async choose(name = this.preferred): Promise<Entry> {
    const reasons: string[] = [];
    for (const entry of name === undefined ? this.entries : [this.named(name)]) {
      const health = await entry.runtime.health();
      if (health.ready) return entry;
      reasons.push(`${entry.name}: ${health.why}`);
    }
    const opening = name === undefined ? 'No runtime can hold a box.' : 'That runtime cannot hold a box now.';
    throw new HolmError('unavailable', [opening, ...reasons, '`holm doctor` says more.'].join('\n'));
  }

  named(name: string): Entry {
    const entry = this.find(name);
    if (entry) return entry;
    const known = this.entries.map((each) => each.name).join(', ');
    throw new HolmError('bad_request', `There is no runtime "${name}". The runtimes are: ${known}.`);
  }
}

/** The host's runtimes, as the runtimes file and the environment set them up. None is contacted yet. */
export function loadRuntimes(env: NodeJS.ProcessEnv): Registry {
  const file = readRuntimesFile(env.HOLM_SERVER_CONFIG);
  const names = new Set([...Object.keys(PROVIDERS), ...Object.keys(file.runtimes)]);
  const all = new Registry([...names].map((name) => entryFor(name, file.runtimes[name], env)));

  const listed = (env.HOLM_SERVER_RUNTIMES ?? '').split(',').map((name) => name.trim());
  const chosen = [...new Set(listed)].filter(Boolean).map((name) => all.named(name));
  const entries = (chosen.length > 0 ? chosen : all.entries).filter((entry) => entry.fields.enabled);
  if (file.default !== undefined && !entries.some((entry) => entry.name === file.default)) {
    const hint = didYouMean(
      file.default,
      entries.map((entry) => entry.name),
    );
    throw new HolmError(
      'bad_request',
      `The default runtime "${file.default}" is unknown or disabled. ${hint}`,
    );
  }
  return new Registry(entries, file.default);
}

function entryFor(name: string, table: Record<string, unknown> | undefined, env: NodeJS.ProcessEnv): Entry {
  const where = `[runtimes.${name}] in ${env.HOLM_SERVER_CONFIG}`;
  const refuse = (why: string): HolmError => new HolmError('bad_request', `Invalid ${where}: ${why}`);
  if (!/^[\w-]{1,40}$/.test(name)) throw refuse('a name is up to 40 letters, digits, "_" and "-".');

  const provider = String(table?.provider ?? name);
  const make = Object.hasOwn(PROVIDERS, provider) ? PROVIDERS[provider] : undefined;
  if (!make) {
    const fault = table?.provider ? `unknown provider "${provider}".` : 'a new runtime needs a `provider`.';
    throw refuse(`${fault} ${didYouMean(provider, Object.keys(PROVIDERS))}`);
  }
  const { fields, runtime } = make(table ?? {}, where, env);
  const { lifetime = 0, max_lifetime = lifetime } = fields;
  if (lifetime > max_lifetime)
    throw refuse(`lifetime (${lifetime} s) is above max_lifetime (${max_lifetime} s).`);
  return { name, provider, source: table ? 'file' : 'found', fields, runtime };
}
