/** What the page shows, as its fragment says. With no box, it is the list. */
export interface Address {
  box?: string;
  /** The screen that is watched. With none, the timeline is shown. */
  screen?: number;
  seq?: number;
}

export function currentAddress(): Address {
  const [, box, part, number] = /^#\/box\/([\w-]+)(?:\/(step|screen)\/(\d+))?$/.exec(location.hash) ?? [];
  return {
    box,
    screen: part === 'screen' ? Number(number) : undefined,
    seq: part === 'step' ? Number(number) : undefined,
  };
}

export function linkTo({ box, screen, seq }: Address): string {
  if (box === undefined) return '#/';
  return `#/box/${box}${screen !== undefined ? `/screen/${screen}` : seq !== undefined ? `/step/${seq}` : ''}`;
}
