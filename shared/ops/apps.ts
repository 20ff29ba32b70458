import { z } from 'zod';
import { App, AppName, Argument } from './app-shapes.ts';
import { DEFAULT_WITHIN_MS, NoInput, op } from './op.ts';
import { Window } from './window-shapes.ts';

/** What the slowest app of the catalog gets. */
export const LONGEST_OPEN_MS = 90_000;
export const INSTALL_WITHIN_MS = 600_000;

export const appOps = {
  list_apps: op({
    summary: 'The names of the apps that this box can open now.',
    target: 'box',
    effect: 'look',
    input: NoInput,
    output: z.object({ apps: z.array(z.string()) }),
  }),
  open_app: op({
    summary: 'Start an app, and return its window once that is drawn, still and has the keys.',
    target: 'screen',
    effect: 'input',
    input: z.strictObject({
      app: AppName,
      args: z
        .array(Argument)
        .max(100)
        .default([])
        .describe("Added to the app's command. No shell reads them."),
    }),
    output: Window,
    within_ms: () => LONGEST_OPEN_MS + DEFAULT_WITHIN_MS,
  }),
};

/** These are the control plane's to answer. */
export const catalogOps = {
  get_catalog: op({
    summary: 'The apps that any box can be given by name.',
    target: 'server',
    effect: 'look',
    input: NoInput,
    output: z.object({ apps: z.record(z.string(), App.loose()) }),
  }),
  install_apps: op({
    summary: "Install apps into a running box that has a network. Output carries apt's progress.",
    target: 'box',
    effect: 'change',
    input: z.strictObject({ apps: z.array(AppName).min(1, 'must name an app').max(32) }),
    output: z.object({ installed: z.array(z.string()) }),
    within_ms: () => INSTALL_WITHIN_MS,
  }),
};
