import { writeFile } from 'node:fs/promises';
import { Computer } from '../index.ts';

const TEXT = 'Hello from inside a box.\nGrüß dich, привет, 你好 👋';

{
  console.error('Opening a box. The first one builds its image, which takes a few minutes.');
  await using computer = await Computer.launch({ server: null, spec: { policy: { network: false } } });

  await computer.files.upload('scripts/demo.html', '/tmp/demo.html');
  await computer.press('ctrl+l');
  await computer.type('file:///tmp/demo.html\n');
  await computer.waitUntilStill({ settle_ms: 1000 });

  await computer.click({ x: computer.width / 2, y: computer.height * 0.6 });
  await computer.type(TEXT);
  await writeFile('demo.png', (await computer.screenshot()).png);

  await computer.press(['ctrl+a', 'ctrl+c']);
  const arrived = await computer.clipboard();
  if (arrived !== TEXT)
    throw new Error(`The page holds ${JSON.stringify(arrived)}, which is not what was typed.`);
}
console.error('The page has the text, and the box is removed. The screenshot is:');
console.log('demo.png');
