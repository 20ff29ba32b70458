import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const FOLDER = 'shared/viewer/page';
const CREDIT =
  '/*! Includes noVNC (https://novnc.com), (C) The noVNC authors, under the MPL 2.0, and pako, under the MIT licence. The MCP App adds the MCP SDK and zod, under the Apache 2.0 and MIT licences. */';

async function bundled(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [`${FOLDER}/${entry}`],
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    write: false,
  });
  return outputFiles[0]?.text ?? '';
}

/** Makes dist/viewer/<name>.html: one file, which asks for no other. */
export async function buildViewer(name: string, entry: string): Promise<void> {
  const [script, style] = await Promise.all([bundled(entry), bundled('style.css')]);
  const page = readFileSync(`${FOLDER}/page.html`, 'utf8')
    .replace('/*STYLE*/', () => style)
    .replace('/*SCRIPT*/', () => CREDIT + script);
  mkdirSync('dist/viewer', { recursive: true });
  writeFileSync(`dist/viewer/${name}.html`, page);
}
