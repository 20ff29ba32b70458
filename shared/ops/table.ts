import type { z } from 'zod';
import { appOps } from './apps.ts';
import { batchOps } from './batch.ts';
import { controlOps } from './boxes.ts';
import { copyingOps } from './copying.ts';
import { devtoolsOps } from './devtools.ts';
import { fileOps } from './files.ts';
import { logbookOps } from './logbook.ts';
import { loginOps } from './logins.ts';
import { pageActionOps } from './page-actions.ts';
import { pageReadingOps } from './page-reading.ts';
import { recordingOps } from './recording.ts';
import { screenOps } from './screen.ts';
import { tabOps } from './tabs.ts';
import { takeoverOps, viewerOps } from './takeover.ts';
import { upkeepOps } from './upkeep.ts';
import { widgetOps } from './widgets.ts';
import { windowOps } from './windows.ts';

/** What a client may ask of a box. The control plane relays these unchanged. */
export const relayedOps = {
  ...screenOps,
  ...windowOps,
  ...appOps,
  ...widgetOps,
  ...recordingOps,
  ...tabOps,
  ...pageReadingOps,
  ...pageActionOps,
  ...loginOps,
  ...fileOps,
  ...batchOps,
  ...takeoverOps,
};
/** Everything that an agent answers. */
export const agentOps = {
  ...relayedOps,
  ...upkeepOps,
  ...devtoolsOps,
  ...viewerOps,
  ...logbookOps,
  ...copyingOps,
};
/** Everything that a client may call. */
export const publicOps = { ...controlOps, ...relayedOps };

type Ops = typeof publicOps & typeof agentOps;

export type OpName = keyof Ops;
export type AgentOpName = keyof typeof agentOps;
export type RelayedOpName = keyof typeof relayedOps;
export type ControlOpName = keyof typeof controlOps;
export type PublicOpName = keyof typeof publicOps;
export type TargetOf<Name extends OpName> = Ops[Name]['target'];

/** An operation's input as a caller writes it. */
export type Input<Name extends OpName> = z.input<Ops[Name]['input']>;
/** The same input as a handler gets it: checked, with its defaults filled in. */
export type Parsed<Name extends OpName> = z.output<Ops[Name]['input']>;
export type Output<Name extends OpName> = z.output<Ops[Name]['output']>;

export function isIn<Table extends object>(table: Table, name: string): name is keyof Table & string {
  return Object.hasOwn(table, name);
}
