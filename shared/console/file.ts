import { type Packed, spellLeftOut } from '../timeline/file.ts';
import { brand, dateOf, el } from './dom.ts';
import { Timeline } from './timeline/timeline.ts';

// The script of the file that `holm trace --html` writes. All that it shows is inside that file.

const packed: Packed = JSON.parse(document.getElementById('trace')?.textContent ?? '');
const lacks = spellLeftOut(packed.left_out, packed.max_bytes);

const timeline = new Timeline({
  async frame(hash) {
    const png = packed.frames[hash];
    if (png) return `data:image/png;base64,${png}`;
    throw new Error(
      `This frame ${png === null ? 'was no longer kept when the file was written' : 'is not in the file'}.`,
    );
  },
  onMove: (seq) => history.replaceState(null, '', `#/step/${seq ?? 'latest'}`),
});

function followAddress(): void {
  const step = /^#\/step\/(\d+|latest)$/.exec(location.hash)?.[1];
  timeline.goTo(step === 'latest' ? undefined : Number(step ?? timeline.firstFailure ?? 0));
}

document.title = `Trace of ${packed.box} · holm`;
document.body.append(
  el(
    'header',
    'bar',
    brand(),
    el('h1', 'id', packed.box),
    el('span', 'facts end', `Written ${dateOf(packed.written_at_ms)}`),
  ),
  el('main', 'fills', lacks && el('p', 'banner', lacks), timeline.element),
);
timeline.add(packed.entries);
followAddress();
addEventListener('hashchange', followAddress);
