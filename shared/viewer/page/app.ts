import { App } from '@modelcontextprotocol/ext-apps';
import type { ViewerState } from '../news.ts';
import { part, showNotice } from './face.ts';
import { Viewer } from './viewer.ts';

// The page as an MCP App. Its host gives it the result of the tool that showed it, and calls tools for it.

type Result = Awaited<ReturnType<App['callServerTool']>>;

/** What control/mcp/status.ts puts in a result. */
interface Status {
  box_id: string;
  screen: number;
  width: number;
  height: number;
  state: string;
  recording: boolean;
}

const ASK_AGAIN_AFTER_MS = 5000;
const HEIGHT_PX = { least: 320, most: 720 };

const app = new App({ name: 'holm', version: '1' }, {}, { autoResize: false });
const viewer = new Viewer({ onState: offer, onRetry: renew, onEnd: () => offer() });
let status: Status | undefined;
let renewed_ms = Number.NEGATIVE_INFINITY;

function textOf({ content }: Result): string {
  return content.flatMap((each) => (each.type === 'text' ? [each.text] : [])).join(' ');
}

/** Notes what a result says of the screen. It returns the viewer's address and ticket, if there are any. */
function take(result: Result): [address: string, ticket: string] | undefined {
  status = (result.structuredContent as Status | undefined) ?? status;
  part('record').textContent = status?.recording ? 'Stop recording' : 'Record';
  const { url } = Object(result._meta?.vnc);
  if (!url) return undefined;
  const { origin, pathname, searchParams } = new URL(url);
  return [origin + pathname.replace(/\/socket$/, ''), searchParams.get('ticket') ?? ''];
}

function call(name: string, args = {}): Promise<Result> {
  return app.callServerTool({ name, arguments: { box_id: status?.box_id, screen: status?.screen, ...args } });
}

function end(headline: string, explanation: string): void {
  viewer.close();
  offer();
  showNotice(headline, explanation, 'ended');
}

/** A conversation that is opened again brings a ticket that has expired, and a forwarder's port can change. */
async function renew(): Promise<void> {
  offer();
  if (performance.now() - renewed_ms < ASK_AGAIN_AFTER_MS) return;
  renewed_ms = performance.now();
  const result = await call('screen_status').catch(() => undefined);
  if (!result) return;
  const socket = take(result);
  if (socket) viewer.open(...socket);
  else if (!result.isError || /^Error \((not_found|gone)\)/.test(textOf(result)))
    end('There is no screen', textOf(result));
}

function offer(state?: ViewerState): void {
  part('take').hidden = !state || state.takeover !== undefined;
  part('record').hidden = !state;
}

/** A button that calls a tool, and says so if that fails. */
function onPress(id: string, act: () => Promise<Result>): void {
  const button = part<HTMLButtonElement>(id);
  button.addEventListener('click', async () => {
    button.disabled = true;
    part('outcome').textContent = '';
    try {
      const result = await act();
      take(result);
      if (result.isError || id === 'record') part('outcome').textContent = textOf(result);
    } catch (error) {
      part('outcome').textContent = `The host did not make the call: ${Object(error).message}`;
    }
    button.disabled = false;
  });
}

function askForRoom(): void {
  if (!status) return;
  const wanted = part('screen').getBoundingClientRect().top + (innerWidth * status.height) / status.width;
  const height = Math.round(Math.min(Math.max(wanted, HEIGHT_PX.least), HEIGHT_PX.most));
  void app.sendSizeChanged({ height });
}

// Giving back is Done, and no release, so that it wakes an agent that waits.
part('done').textContent = 'Give back';
onPress('take', () => call('hand_over'));
onPress('record', async () => {
  // The agent may have started or stopped one since the button got its label, and a start replaces the last.
  const op = status?.recording ? 'stop' : 'start';
  take(await call('screen_status'));
  return call('record', { op: status?.recording === (op === 'stop') ? op : 'status' });
});

addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
  if (effectiveDirective === 'connect-src')
    end('This host blocks the live screen', 'Ask the agent for a link, and open that in a browser.');
});
new ResizeObserver(askForRoom).observe(part('screen'));

app.addEventListener('toolresult', (result) => {
  const socket = take(result);
  askForRoom();
  if (socket) viewer.open(...socket);
  else if (status) void renew();
  else end('There is no screen', textOf(result));
});
app.addEventListener('toolcancelled', () => end('There is no screen', 'The call was cancelled.'));
app.onteardown = () => {
  viewer.close();
  return {};
};

showNotice('Waiting for the box');
await app.connect();
