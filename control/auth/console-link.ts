import { z } from 'zod';
import { messageOf } from '../../shared/errors.ts';
import type { ConsoleSettings } from './console-settings.ts';

const WITHIN_MS = 10_000;

const KeySet = z.object({ keys: z.array(z.unknown()) });
const Revoked = z.object({ keys: z.array(z.string()).nullish(), workspaces: z.array(z.string()).nullish() });
const Verdict = z.object({ allowed: z.boolean(), reason: z.string().nullish() });

/** What holmd asks of the console. Each call throws unless it gets an answer of the right shape. */
export class ConsoleLink {
  readonly #bearer: Record<string, string>;

  constructor(private readonly settings: NonNullable<ConsoleSettings['link']>) {
    this.#bearer = { authorization: `Bearer ${settings.secret}` };
  }

  keys(): Promise<z.output<typeof KeySet>> {
    return this.#read('keys.json', KeySet, {});
  }

  revoked(): Promise<z.output<typeof Revoked>> {
    return this.#read('revoked', Revoked, this.#bearer);
  }

  funds(workspace: string): Promise<z.output<typeof Verdict>> {
    return this.#read(`funds?${new URLSearchParams({ workspace })}`, Verdict, this.#bearer);
  }

  async report(keys: Record<string, number>): Promise<void> {
    const headers = { ...this.#bearer, 'content-type': 'application/json' };
    await this.#ask('usage', { method: 'POST', headers, body: JSON.stringify({ keys }) });
  }

  async #read<Shape extends z.ZodType>(
    path: string,
    shape: Shape,
    headers: Record<string, string>,
  ): Promise<z.output<Shape>> {
    const text = await this.#ask(path, { headers });
    try {
      return shape.parse(JSON.parse(text));
    } catch {
      throw new Error("the console's answer is not the JSON that holmd expects. Check HOLM_CONSOLE_URL");
    }
  }

  async #ask(path: string, request: RequestInit): Promise<string> {
    const reply = await fetch(`${this.settings.url}/api/holmd/${path}`, {
      ...request,
      // Whoever a redirect leads to could name the keys that holmd trusts.
      redirect: 'error',
      signal: AbortSignal.timeout(WITHIN_MS),
    }).catch((error) => {
      throw new Error(`the console did not answer (${messageOf(error.cause ?? error)})`);
    });
    const text = await reply.text();
    if (reply.ok) return text;
    const suspect = [401, 403].includes(reply.status) ? '. Check HOLM_CONSOLE_SECRET' : '';
    throw new Error(`the console answered ${reply.status}${suspect}`);
  }
}
