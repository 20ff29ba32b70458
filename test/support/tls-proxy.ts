import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Writes authority.pem, and localhost.pem and localhost.key under it. */
export function issueCertificate(folder) {
  const issue = (name, ...more) => {
    const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'.split(' ');
    const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`];
    const args = ['req', '-x509', '-days', '1', '-subj', `/CN=${name}`, ...key, ...files, ...more];
    execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' });
  };
  issue('authority');
  const extensions = ['subjectAltName=DNS:localhost', 'basicConstraints=CA:FALSE'];
  const signer = ['-CA', 'authority.pem', '-CAkey', 'authority.key'];
  issue('localhost', ...signer, ...extensions.flatMap((extension) => ['-addext', extension]));
  const read = (name) => readFileSync(join(folder, name));
  return { key: read('localhost.key'), cert: read('localhost.pem') };
}

/**
 * A reverse proxy at https://localhost, with a certificate that `ca_path` vouches for. It passes requests
 * and upgrades to `upstream`, with `headers` in place of the client's. Set both before the first request.
 */
export async function startTlsProxy() {
  const folder = mkdtempSync(join(tmpdir(), 'holm-tls-'));
  const server = createServer(issueCertificate(folder), (incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...proxy.headers } };
    const passed = request(proxy.upstream + incoming.url, options, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(passed.on('error', () => outgoing.destroy()));
  });
  server.on('upgrade', ({ url, headers }, client) => {
    const { hostname, port } = new URL(proxy.upstream);
    const behind = connect(port, hostname);
    const lines = Object.entries({ ...headers, ...proxy.headers }).map((header) => header.join(': '));
    behind.write([`GET ${url} HTTP/1.1`, ...lines, '', ''].join('\r\n'));
    client.on('error', () => behind.destroy()).pipe(behind);
    behind.on('error', () => client.destroy()).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: `https://localhost:${server.address().port}`,
    ca_path: join(folder, 'authority.pem'),
    upstream: '',
    headers: {},
    [Symbol.dispose]() {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true });
    },
  };
  return proxy;
}
