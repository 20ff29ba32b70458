import type { Boot } from '../shared/boot.ts';
import type { Journal } from './journal/journal.ts';
import type { Lifetime } from './lifetime.ts';
import type { Logbook } from './logbook/logbook.ts';
import type { Screen } from './screens/screen.ts';

/** The box as its agent sees it. */
export interface Box {
  boot: Boot;
  screens: Screen[];
  lifetime: Lifetime;
  journal: Journal;
  logbook: Logbook;
}
