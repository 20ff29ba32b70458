import type { ViewerState } from '../news.ts';

/** An element of page.html. */
export function part<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

const PROMISES = {
  shared: 'The agent goes on working beside you.',
  exclusive: 'The agent waits, and can see the screen.',
  private: 'The agent waits, and cannot see the screen or what you type.',
};

export const HAS_TOUCH = matchMedia('(pointer: coarse)').matches;

/** Covers the screen with a reason why it is not live. `ended` is for one that will not pass by itself. */
export function showNotice(headline: string, explanation = '', mood: 'waiting' | 'ended' = 'waiting'): void {
  setStatus(mood === 'ended' ? 'Not connected' : headline, mood, '');
  showControls(undefined);
  part('headline').textContent = headline;
  part('explanation').textContent = explanation;
  part('notice').hidden = false;
}

export function showLive({ may, takeover, watching }: ViewerState): void {
  const others = may === 'control' ? watching : watching - 1;
  const audience = others > 0 ? [`${others} ${may === 'control' ? '' : 'more '}watching`] : [];
  if (may === 'control') {
    const status = {
      shared: 'You share control',
      exclusive: 'You have control',
      private: 'You have control, in private',
    };
    setStatus(status[takeover?.kind ?? 'exclusive'], 'driving', audience.join());
  } else {
    const holder = {
      none: 'The agent has',
      shared: 'The agent and a person share',
      exclusive: 'A person has',
      private: 'A person has',
    };
    setStatus(
      'Watching',
      'watching',
      [`${holder[takeover?.kind ?? 'none']} control`, ...audience].join(' · '),
    );
  }
  showControls(may === 'control' ? takeover : undefined);
  part('notice').hidden = true;
}

function setStatus(status: string, mood: string, detail: string): void {
  document.body.dataset.mood = mood;
  document.title = `${status} · holm`;
  part('status').textContent = status;
  part('detail').textContent = detail;
}

function showControls(takeover: ViewerState['takeover']): void {
  part('request').hidden = !takeover;
  for (const id of ['keyboard', 'paste']) part(id).hidden = !takeover || !HAS_TOUCH;
  part('message').textContent = takeover?.message ?? '';
  part('promise').textContent = takeover
    ? `${PROMISES[takeover.kind]} Press ${part('done').textContent} when you have finished.`
    : '';
}
