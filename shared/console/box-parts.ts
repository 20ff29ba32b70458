import type { Box } from '../ops/boxes.ts';
import { linkTo } from './address.ts';
import { api, boxPath } from './api.ts';
import { el, spanOf } from './dom.ts';
import { action, confirmed } from './prompts.ts';
import type { Roster } from './roster.ts';

// What the list and a box's own page both show of a box.

const NO_SCREEN: Record<Exclude<Box['state'], 'ready'>, string> = {
  starting: 'The box is starting.',
  paused: 'The box is paused. It keeps its memory.',
  stopped: 'The box is stopped. It keeps its files.',
  unreachable: 'The box does not answer.',
  failed: 'The box has failed.',
  gone: 'The box has ended.',
};

/** Why a box has no screen to show, if it has none. */
export function whyNoScreen(box: Box | undefined): string | undefined {
  const state = box?.state ?? 'gone';
  return state === 'ready' ? undefined : [NO_SCREEN[state], box?.reason].filter(Boolean).join(' ');
}

export function stateOf(box: Box | undefined, roster: Roster): string {
  if (!box) return 'ended';
  return box.state === 'ready' && roster.heldIn(box.id).size > 0 ? 'taken over' : box.state;
}

export function badge(state: string): HTMLElement {
  return el('span', `badge ${state.replace(' ', '-')}`, state);
}

export function factsOf({ runtime, width, height, screens, owner, expires_at_ms }: Box): string {
  return [
    owner,
    runtime,
    `${width}×${height}`,
    screens > 1 && `${screens} screens`,
    expires_at_ms !== null && `${spanOf(expires_at_ms - Date.now())} left`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function resumeButton({ id, state }: Box, roster: Roster): HTMLElement | false {
  const resume = () => api.fetch(`${boxPath(id)}/resume`, { method: 'POST' }).then(() => roster.refresh());
  return (state === 'paused' || state === 'stopped') && action('Resume', resume);
}

export function removeButton({ id }: Box, roster: Roster): HTMLElement {
  const consequence = `${id} ends, and its files are destroyed. Its timeline can still be read.`;
  async function remove(): Promise<void> {
    if (!(await confirmed('Remove this box?', consequence, 'Remove'))) return;
    await api.fetch(boxPath(id), { method: 'DELETE', headers: { 'x-holm-confirm-delete': 'yes' } });
    await roster.refresh();
  }
  return action('Remove', remove, 'danger');
}

/** It goes on to the fork's timeline, which ends with how the replay went. */
export function forkButton(label: string, id: string, body: object, roster: Roster): HTMLElement {
  async function fork(): Promise<void> {
    const { box } = await api.json<{ box: Box }>(`${boxPath(id)}/fork`, { method: 'POST', body });
    await roster.refresh();
    location.hash = linkTo({ box: box.id });
  }
  return action(label, fork, 'up_to' in body ? 'primary' : '');
}
