import { randomBytes } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import { HolmError } from '../../shared/errors.ts';
import { CdpError, type Channel } from './cdp.ts';
import type { Id, PageApi } from './page-api.ts';

/** The bundle of injected/main.ts. The build puts it here. */
declare const PAGE_SCRIPT: string;

const GONE = 'holm: no script here';
const SURVEY: Protocol.Runtime.SerializationOptions = {
  serialization: 'deep',
  maxDepth: 2,
  additionalParameters: { maxNodeDepth: 0, includeShadowTree: 'none' },
};

interface SurveyedNode {
  frameId?: string;
  shadowRoot?: { value: { mode: string; backendNodeId: number } } | null;
}

/** An element, wherever in a tab it is. */
export interface Handle {
  document: PageDocument;
  id: Id;
}

export type Answer<Method extends keyof PageApi> = Awaited<ReturnType<PageApi[Method]>>;

/** One document of one frame, with the agent's script in it. Once it has ended, calls fail with a CdpError. */
export class PageDocument {
  readonly #ended = new AbortController();
  // A context's number can come up again in the next process, so the script's name proves the document.
  readonly #name = `holm_${randomBytes(8).toString('hex')}`;
  #context: Promise<number> | undefined;
  #frames = new Map<Id, string>();

  constructor(
    readonly channel: Channel,
    readonly frame_id: string,
    /** The frame element that shows it. */
    readonly owner?: Handle,
  ) {}

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  end(): void {
    this.#ended.abort();
  }

  async call<Method extends keyof PageApi>(
    method: Method,
    ...args: Parameters<PageApi[Method]>
  ): Promise<Answer<Method>> {
    // One string crosses far faster than a tree of values.
    const body = `return Promise.resolve(script.api.${method}(...JSON.parse(argument))).then(JSON.stringify)`;
    const { value } = await this.#run(body, { value: JSON.stringify(args) }, { awaitPromise: true });
    return value === undefined ? value : JSON.parse(value);
  }

  /** Learns which frame each frame element shows, and opens closed shadow roots. True if it opened any. */
  async survey(): Promise<boolean> {
    const { deepSerializedValue, objectId } = await this.#run(
      'return script.survey()',
      {},
      { serializationOptions: SURVEY },
    );
    if (objectId) this.channel.tell('Runtime.releaseObject', { objectId });
    const [{ value: frame_ids }, ...nodes]: [{ value: string }, ...{ value?: SurveyedNode }[]] =
      Object(deepSerializedValue).value;
    const ids: Id[] = JSON.parse(frame_ids);
    this.#frames = new Map(ids.map((id, index) => [id, nodes[index]?.value?.frameId ?? '']));
    const roots = nodes
      .flatMap(({ value }) => value?.shadowRoot?.value ?? [])
      .filter(({ mode }) => mode === 'closed');
    await Promise.all(roots.map(({ backendNodeId }) => this.take(backendNodeId)));
    return roots.length > 0;
  }

  /** The frame that a frame element showed at the last survey. */
  frameIn(element: Id): string | undefined {
    return this.#frames.get(element) || undefined;
  }

  /** Hands the script a node that DevTools knows, and keeps it alive for as long as the document. */
  async take(backendNodeId: number): Promise<Id> {
    const executionContextId = await this.#enter();
    const { object } = await this.channel.send('DOM.resolveNode', { backendNodeId, executionContextId });
    return (await this.#run('return script.take(argument)', { objectId: object.objectId })).value;
  }

  /** An element as DevTools knows it. */
  async objectOf(id: Id): Promise<string | undefined> {
    return (await this.#run('return script.elementOf(argument)', { value: id })).objectId;
  }

  async #run(
    body: string,
    argument: Protocol.Runtime.CallArgument,
    options: Partial<Protocol.Runtime.CallFunctionOnRequest> = {},
  ): Promise<Protocol.Runtime.RemoteObject> {
    const executionContextId = await this.#enter();
    const { result, exceptionDetails } = await this.channel.send('Runtime.callFunctionOn', {
      functionDeclaration: `(argument) => { const script = globalThis.${this.#name}; if (!script) throw '${GONE}'; ${body} }`,
      executionContextId,
      arguments: [argument],
      ...options,
    });
    if (!exceptionDetails) return result;
    if (result.value === GONE) {
      this.end();
      throw replaced();
    }
    const [reason] = (result.description ?? exceptionDetails.text).split('\n');
    throw new HolmError('failed', `holm could not work on this page: ${reason}`);
  }

  #enter(): Promise<number> {
    if (this.ended.aborted) return Promise.reject(replaced());
    this.#context ??= this.#inject().catch((error) => {
      this.end();
      throw error;
    });
    return this.#context;
  }

  async #inject(): Promise<number> {
    const { channel, frame_id: frameId } = this;
    const world = await channel.send('Page.createIsolatedWorld', { frameId, worldName: this.#name });
    const expression = `globalThis.${this.#name} = (() => { ${PAGE_SCRIPT}; return script })(), 0`;
    await channel.send('Runtime.evaluate', { expression, contextId: world.executionContextId });
    return world.executionContextId;
  }
}

function replaced(): CdpError {
  return new CdpError('The page was replaced by another during the call. Look at it again.');
}
