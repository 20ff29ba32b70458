import { z } from 'zod';
import { textTo } from '../../../shared/call.ts';
import { defaultFeatures } from '../../../shared/features.ts';
import { AppName } from '../../../shared/ops/app-shapes.ts';
import { Box, StartUrl } from '../../../shared/ops/boxes.ts';
import { Cpus, Feature, MAX_LIFETIME_SECS, Memory, ProfileName, Spec } from '../../../shared/ops/spec.ts';
import type { Input } from '../../../shared/ops/table.ts';
import { didYouMean } from '../../../shared/suggest.ts';
import { capped, describeBox, describeRuntime, MAX_TEXT_CHARS } from '../describe.ts';
import { statusOf, watchLine } from '../status.ts';
import { type Args, say, tool } from '../tool.ts';

const desktop = Spec.shape.desktop.unwrap().shape;
const minutes = z
  .int()
  .min(1)
  .max(MAX_LIFETIME_SECS / 60);
const feature = (what: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(what);

const LAUNCH = {
  url: StartUrl.optional().describe('The page that the browser shows.'),
  width: desktop.width.describe('Default 1280.'),
  height: desktop.height.describe('Default 800.'),
  screens: desktop.screens,
  runtime: z.string().optional().describe('From list_runtimes.'),
  apps: z.array(AppName).max(32).optional().describe('From list_apps.'),
  packages: desktop.packages.describe('Debian packages to install.'),
  wayland: z.boolean().optional().describe('Run sway in place of X11.'),
  network: z.boolean().default(true),
  minimal: feature('Start from no features, in place of the default set.'),
  accessibility: feature('In the default set.'),
  video: feature('ffmpeg. In the default set.'),
  wide_fonts: feature('CJK and emoji fonts. In the default set.'),
  audio: feature('A sound server.'),
  memory: Memory.optional().describe('Such as "2g".'),
  cpus: Cpus.optional().describe('Such as "2".'),
  profile: ProfileName.optional().describe("Keep the browser's logins under this name, for the next box."),
  persistent: z.boolean().optional().describe('Keep files across a stop, on a runtime that would not.'),
  ttl_minutes: minutes.optional().describe('Its lifetime. Default 60.'),
  idle_minutes: minutes.optional().describe('Remove it after this long without use.'),
};

function launchOf(args: Args<typeof LAUNCH>): Input<'launch'> {
  const { url, width, height, screens, packages, network, runtime, memory, cpus, persistent } = args;
  const { minimal, accessibility, video, wide_fonts, audio, ttl_minutes, idle_minutes } = args;
  const switches: Partial<Record<Feature, boolean>> = { accessibility, video, wide_fonts, audio };
  const server = args.wayland ? 'wayland' : undefined;
  const start = minimal ? [] : defaultFeatures(server);
  const features = Feature.options.filter((name) => switches[name] ?? start.includes(name));
  return {
    url,
    spec: {
      desktop: { server, width, height, screens, packages, features },
      apps: args.apps && Object.fromEntries(args.apps.map((name) => [name, {}])),
      policy: network ? undefined : { network },
    },
    placement: {
      runtime,
      memory,
      cpus,
      persistent,
      profile: args.profile,
      expires_after_secs: ttl_minutes && ttl_minutes * 60,
      idle_timeout_secs: idle_minutes && idle_minutes * 60,
    },
  };
}

export const boxTools = [
  tool({
    name: 'launch_box',
    description:
      'Open a box: an isolated Linux desktop with Chromium, ready when this returns. Gives the box_id that ' +
      'other tools take. New apps, packages or features build an image first, which takes minutes.',
    target: 'server',
    hint: 'harmless',
    input: LAUNCH,
    async run(context, args) {
      context.progress('Opening a box');
      const box = await context.call('launch', launchOf(args), { output: textTo(context.progress) });
      // The link comes first, since with no server the two share a process that it starts.
      return { ...say(describeBox(box), await watchLine(context, box)), ...(await statusOf(context, box)) };
    },
  }),
  tool({
    name: 'list_boxes',
    description: 'List the boxes, oldest first, with their state, size and time left.',
    target: 'server',
    hint: 'read_only',
    input: { state: Box.shape.state.exclude(['gone']).optional().describe('Only boxes in this state.') },
    async run(context, { state }) {
      const { boxes } = await context.call('list_boxes', {});
      const lines = boxes.filter((box) => !state || box.state === state).map(describeBox);
      return say(
        capped(lines.join('\n'), MAX_TEXT_CHARS, 'Give a state.') || 'No boxes. launch_box opens one.',
      );
    },
  }),
  tool({
    name: 'inspect_box',
    description: "Show a box's state, size, creation time, deadline and what it was launched with.",
    target: 'box',
    hint: 'read_only',
    input: {},
    async run(context) {
      const box = await context.call('get_box', {});
      return say(
        describeBox(box),
        `created ${new Date(box.created_at_ms).toISOString()}`,
        box.expires_at_ms !== null && `expires ${new Date(box.expires_at_ms).toISOString()}`,
        `launched with ${JSON.stringify({ ...box.spec, ...box.placement })}`,
        await watchLine(context, box),
      );
    },
  }),
  tool({
    name: 'list_runtimes',
    description: 'List the places where a box can run, with what each can do or why it is unavailable.',
    target: 'server',
    hint: 'read_only',
    input: { name: z.string().optional().describe('Only this one.') },
    async run(context, { name }) {
      const { runtimes } = await context.call('list_runtimes', {});
      const chosen = runtimes.filter((runtime) => !name || runtime.name === name);
      if (!name || chosen.length > 0) return say(chosen.map(describeRuntime).join('\n') || 'No runtimes.');
      const names = runtimes.map((runtime) => runtime.name);
      return { ...say(`No runtime has that name. ${didYouMean(name, names)}`), failed: true };
    },
  }),
  tool({
    name: 'pause_box',
    description:
      'Freeze a box until resume_box. Its windows and memory stay, and its lifetime keeps running.',
    target: 'box',
    hint: 'harmless',
    input: {},
    run: async (context) => say(describeBox(await context.call('pause', {}))),
  }),
  tool({
    name: 'stop_box',
    description: "End a box's programs and keep its files. resume_box then starts a new desktop.",
    target: 'box',
    hint: 'destructive',
    input: {},
    run: async (context) => say(describeBox(await context.call('stop', {}))),
  }),
  tool({
    name: 'resume_box',
    description: 'Wake a paused or stopped box. Says whether the desktop is the same one or new.',
    target: 'box',
    hint: 'harmless',
    input: {},
    async run(context) {
      const box = await context.call('resume', {});
      if (box.desktop === 'same') return say(describeBox(box), 'This is the same desktop as before.');
      return say(
        describeBox(box),
        'This is a new desktop: files remain, windows do not.',
        await watchLine(context, box),
      );
    },
  }),
  tool({
    name: 'extend_box',
    description: "Move a running box's deadline later. At its deadline a box is removed, with its files.",
    target: 'box',
    hint: 'harmless',
    input: { minutes },
    run: async (context, args) =>
      say(describeBox(await context.call('extend', { by_secs: args.minutes * 60 }))),
  }),
  tool({
    name: 'remove_box',
    description: 'Remove a box and all its files, for good. Do this when the work is done.',
    target: 'box',
    hint: 'destructive',
    input: {},
    async run(context) {
      await context.call('remove', {});
      return say('Removed.');
    },
  }),
];
