import { once } from 'node:events';
import { createServer } from 'node:http';
import { buildSync } from 'esbuild';

/** The host's side, which runs in the browser. `callTool` is the test's MCP client. */
const BRIDGE = `
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
window.show = async (src, result) => {
  const frame = Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts' });
  frame.style = 'width: 760px; height: 150px; border: 0';
  document.body.append(frame);
  const bridge = new AppBridge(null, { name: 'test', version: '0' }, { serverTools: {} });
  bridge.oncalltool = (params) => callTool(params);
  bridge.onsizechange = ({ height }) => (frame.style.height = height + 'px');
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: {} });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.src = src;
};`;

/** The policy that MCP Apps has a host make of a resource's `csp`. */
function policyOf({ connectDomains }) {
  return [
    "default-src 'none'",
    "script-src 'self' 'unsafe-inline'",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    `connect-src ${connectDomains.join(' ') || "'none'"}`,
  ].join('; ');
}

/** Shows a tool's result as a host does: in the server's page, in a sandboxed frame of another origin. */
export async function showApp(visit, { client }, result, csp) {
  const [resource] = (await client.readResource({ uri: 'ui://holm/screen.html' })).contents;
  const server = createServer(({ url }, response) => {
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (url !== '/app') return response.end('<!doctype html><input aria-label="Chat" autofocus><br>');
    response.setHeader('content-security-policy', policyOf(csp ?? resource._meta.ui.csp));
    response.end(resource.text);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();

  const page = await visit(`http://chat.test:${port}/`);
  page.once('close', () => server.close());
  const called = [];
  await page.exposeFunction('callTool', (params) => called.push(params.name) && client.callTool(params));
  const stdin = { contents: BRIDGE, resolveDir: import.meta.dirname };
  await page.addScriptTag({ content: buildSync({ stdin, bundle: true, write: false }).outputFiles[0].text });
  const src = `http://sandbox.test:${port}/app`;
  await page.evaluate((given) => show(...given), [src, result]);
  const app = page.frameLocator('iframe');
  return { page, app, called, src, press: (name) => app.getByRole('button', { name, exact: true }).click() };
}
