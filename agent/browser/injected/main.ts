import type { PageApi } from '../page-api.ts';
import { aim, passThrough, placement } from './aim.ts';
import { news, nextChange, observe, react } from './changes.ts';
import { controls, describe, fieldsNear, surroundings } from './describe.ts';
import {
  afterClosing,
  beforeOpening,
  dropdown,
  scrollOptions,
  selectBefore,
  setSelection,
} from './dropdowns.ts';
import { chosenFiles, field, fileInput, focus, setValue, toggle, vet } from './fields.ts';
import { alteredFields, watchValue } from './filled.ts';
import { follow, guard, unguard, untilClick, verdict } from './guard.ts';
import { living, recycledFrom } from './ids.ts';
import { echoes, pin, successor } from './likeness.ts';
import { marked, markOf, onScreen } from './marks.ts';
import { annotate, highlight } from './overlay.ts';
import { read } from './read.ts';
import { markScroll, restoreScroll, reveal, scroll } from './scrolling.ts';
import { frames, search } from './search.ts';
import { storage } from './storage.ts';
import { selectAll } from './tree.ts';

// This runs in an isolated world of each document: it shares the page's nodes, and none of its variables.

export { elementOf } from './ids.ts';
export { survey, take } from './survey.ts';

observe(document);

export const api: PageApi = {
  about: () => ({
    url: location.href,
    title: document.title,
    loaded: document.readyState === 'complete',
    type: document.contentType,
  }),
  clashes: (selectors) => [
    ...selectors.filter((selector) => selectAll(selector).length > 0).map((selector) => ({ selector })),
    ...frames(),
  ],
  exists: (id) => living(id) !== undefined,
  ...{ search, controls, describe, recycledFrom, surroundings, fieldsNear, read, frames },
  ...{ markOf, marked, onScreen },
  ...{ news, nextChange, react },
  reaction: (within_ms) => react(within_ms).then(news),
  ...{ aim, passThrough, placement, markScroll, restoreScroll, reveal, scroll },
  ...{ guard, follow, untilClick, verdict, unguard },
  ...{ vet, focus, setValue, field, toggle, fileInput, chosenFiles },
  ...{ pin, successor, echoes, watchValue, alteredFields },
  ...{ dropdown, beforeOpening, afterClosing, scrollOptions, selectBefore, setSelection },
  ...{ highlight, annotate },
  ...storage,
};
