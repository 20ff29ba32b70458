import type { HolmCommand } from '../../command.ts';
import { addCapture } from './capture.ts';
import { addCookies } from './cookies.ts';
import { addDownloads } from './downloads.ts';
import { addFields } from './fields.ts';
import { addLogs } from './logs.ts';
import { addPointer } from './pointer.ts';
import { addReading } from './reading.ts';
import { addState } from './state.ts';
import { addTabs } from './tabs.ts';
import { addWait } from './wait.ts';

const SECTIONS = {
  'Tabs:': [addTabs],
  'Reading:': [addReading, addLogs],
  'Acting:': [addPointer, addFields, addWait],
  'Files:': [addCapture, addDownloads],
  'Logins:': [addState, addCookies],
};

export function addBrowser(program: HolmCommand): void {
  const browser = program
    .add(
      'browser',
      'Read and drive web pages by their content.\n' +
        'A query is a reference from a snapshot such as @e12, text, a name, an id, a placeholder or a CSS selector.',
    )
    .takes('screen')
    .withVerbs()
    .examples(
      'holm browser box_3f snapshot',
      'holm browser box_3f fill Email ada@example.com',
      'holm browser box_3f click @e4',
      'holm browser wait --help',
    );
  for (const [heading, adders] of Object.entries(SECTIONS)) {
    browser.commandsGroup(heading);
    for (const add of adders) add(browser);
  }
}
