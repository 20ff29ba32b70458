import { agentBrowser } from './agent-browser.ts';
import { HOLM_SERVERS, type PageRig, PEER_SERVERS, type Server } from './page-rig.ts';
import { type Row, type Sample, timed } from './row.ts';

const FIELD = 'Postal code';
const BUTTON = 'Add a gift card';

/** One server's tools for the same three jobs. */
interface Tools {
  snapshot(): Promise<string>;
  fill(ref: string, text: string): Promise<string>;
  click(ref: string): Promise<string>;
}

function toolsOf(rig: PageRig, server: Server): Tools {
  if (PEER_SERVERS.some((peer) => peer === server)) {
    return {
      snapshot: () => rig.call(server, 'browser_snapshot', {}),
      fill: (target, text) => rig.call(server, 'browser_type', { target, text }),
      click: (target) => rig.call(server, 'browser_click', { target }),
    };
  }
  const box_id = rig.computer.id;
  const screenshot = 'never';
  return {
    snapshot: () => rig.call(server, 'snapshot', { box_id }),
    fill: (ref, text) => rig.call(server, 'fill_field', { box_id, query: `@${ref}`, text, screenshot }),
    click: (ref) => rig.call(server, 'click_element', { box_id, query: `@${ref}`, screenshot }),
  };
}

/** As a model would, each acts on a reference from its own snapshot. */
async function refOf(tools: Tools, name: string): Promise<string> {
  const line = (await tools.snapshot()).split('\n').find((each) => each.includes(`"${name}"`));
  const ref = /(?:@|ref=)(\w+)/.exec(line ?? '')?.[1];
  if (!ref) throw new Error(`The snapshot has no reference for "${name}".`);
  return ref;
}

function row(work: string, trial: (rig: PageRig, tools: Tools) => Promise<Sample>): Row<PageRig> {
  const trials = (servers: readonly Server[]): Row<PageRig>['holm'] =>
    Object.fromEntries(servers.map((server) => [server, (rig) => trial(rig, toolsOf(rig, server))]));
  return { work, holm: trials(HOLM_SERVERS), peers: trials(PEER_SERVERS) };
}

function expectSame(found: string, wanted: string): void {
  if (found !== wanted) throw new Error(`The page shows "${found}" where "${wanted}" was expected.`);
}

let fills = 0;

export const PAGE_ROWS: Row<PageRig>[] = [
  row('Page snapshot', async (rig, tools) => {
    await rig.rest();
    const { ms, value } = await timed(tools.snapshot);
    rig.verify(value);
    return { ms };
  }),
  row('Page fill', async (rig, tools) => {
    const ref = await refOf(tools, FIELD);
    const text = `SW1A ${++fills}AA`;
    await rig.rest();
    const { ms } = await timed(() => tools.fill(ref, text));
    expectSame(await rig.read(`document.forms[0]['${FIELD}'].value`), text);
    return { ms };
  }),
  row('Page click', async (rig, tools) => {
    const count = (): Promise<string> => rig.read('cart.lastChild.textContent');
    const ref = await refOf(tools, BUTTON);
    const before = Number(await count());
    await rig.rest();
    const { ms } = await timed(() => tools.click(ref));
    expectSame(await count(), String(before + 1));
    return { ms };
  }),
];

export const TOKENS_ROW = 'Page snapshot, in tokens';

/** The size of each tool's snapshot of the form, by OpenAI's o200k_base encoding. */
export async function countTokens(rig: PageRig): Promise<[string, number][]> {
  const { encode } = await import('gpt-tokenizer/encoding/o200k_base');
  await using peer = agentBrowser((await rig.computer.cdpAddress()).ws_url);
  const snapshots = {
    holm: await toolsOf(rig, 'MCP on stdio').snapshot(),
    'agent-browser snapshot -i': await peer.run('snapshot', '-i'),
    '@playwright/mcp': await toolsOf(rig, '@playwright/mcp').snapshot(),
  };
  return Object.entries(snapshots).map(([name, snapshot]) => {
    rig.verify(snapshot);
    return [name, encode(snapshot).length];
  });
}
