import { spawn } from 'node-pty';
import { describe, expect, test } from 'vitest';
import { HOLM, runHolm } from '../cli/holm.ts';
import { sharedBox } from '../support/box.ts';
import { startHolmd } from '../support/holmd.ts';
import { RUNTIMES } from '../support/runtimes.ts';
import { refused } from './browser/support.ts';

describe.each(RUNTIMES)('on %s', (runtime) => {
  const box = sharedBox({ placement: { runtime }, spec: { desktop: { width: 400, height: 300 } } });

  function open(options) {
    const pieces = [];
    const terminal = box().shell({ output: (bytes) => void pieces.push(bytes), ...options });
    return Object.assign(terminal, { shown: () => Buffer.concat(pieces).toString() });
  }

  test('the command has a terminal that follows its own, takes Ctrl-C, and exits with the code', async () => {
    await using holmd = await startHolmd();
    const own = spawn(process.execPath, [HOLM, '--server', holmd.url, 'shell', box().id], {
      cols: 100,
      rows: 30,
    });
    let shown = '';
    own.onData((text) => (shown += text));
    const exited = new Promise((resolve) => own.onExit(resolve));
    await expect.poll(() => shown).toContain('box@box');
    own.write('stty size; echo 世$((6 * 7))\r');
    await expect.poll(() => shown).toMatch(/30 100\s+世42/);
    own.resize(70, 20);
    own.write(
      'until [ "$(stty size)" = "20 70" ]; do sleep 0.05; done; sh -c "echo resized$((1 + 1)); exec sleep 600"\r',
    );
    await expect.poll(() => shown).toContain('resized2');
    own.write('\x03');
    await expect.poll(() => shown).toMatch(/\^C.*box@box/s);
    own.write('exit $(($? + 1))\r');
    expect((await exited).exitCode).toBe(131);
    expect(await runHolm(['--local', 'shell', box().id])).toMatchObject({
      code: 125,
      stderr: expect.stringContaining('holm exec'),
    });
  });

  test('all output arrives, however slowly it is read, and all input, however much', async () => {
    let bytes = 0;
    const output = async ({ length }) => {
      bytes += length;
      if (bytes > 1_000_000) await new Promise((resolve) => setTimeout(resolve, 1));
    };
    expect(await open({ argv: ['head', '-c', '3000000', '/dev/zero'], output }).exited).toBe(0);
    expect(bytes).toBe(3_000_000);

    const counter = open({ argv: ['sh', '-c', 'stty raw -echo; echo ready; head -c 300000 | wc -c'] });
    await expect.poll(counter.shown).toContain('ready');
    await counter.write('x'.repeat(300_000));
    expect([await counter.exited, counter.shown()]).toEqual([0, 'ready\n300000\n']);
  });

  test('closing it hangs the program up, and a missing program is an error', async () => {
    const terminal = open({ argv: ['sh', '-c', 'trap "touch hung-up; exit" HUP; echo ready; read x'] });
    await expect.poll(terminal.shown).toContain('ready');
    await terminal.close();
    await expect.poll(async () => (await box().exec(['test', '-e', 'hung-up'])).code).toBe(0);
    await refused(open({ argv: ['nosuch'] }).exited, 'not_found', 'nosuch');
  });
});
