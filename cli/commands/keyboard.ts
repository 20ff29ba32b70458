import { Option } from 'commander';
import type { HolmCommand } from '../command.ts';
import { holdStatus } from '../describe.ts';
import { list, secondsAsMs, whole } from '../values.ts';

export function heldOption(): Option {
  return new Option('--held <keys>', 'keep modifiers down throughout, such as shift,ctrl').argParser(list);
}

export function holdOption(): Option {
  return new Option('--hold <seconds>', 'let go after this long (default: 10, at most 60)').argParser(
    secondsAsMs,
  );
}

export function addKeyboard(program: HolmCommand): void {
  const keyboard = program
    .add('keyboard', 'Type text and press keys.')
    .takes('screen')
    .withVerbs()
    .examples('holm keyboard box_3f type "hello"', 'holm keyboard box_3f press ctrl+l');

  keyboard
    .add('type', 'Type any text into the focused window.')
    .withText()
    .argument('<text>', 'a line break presses Enter; put -- before text that is one of the options')
    .option('--delay <ms>', 'pause between keys, 1000 at most', whole)
    .examples('holm keyboard box_3f type "Grüße, 世界"', 'holm keyboard box_3f type -- --help')
    .run(async (session, text: string, { delay }: { delay?: number }) => ({
      json: await session.call('type', { text, delay_ms: delay }),
    }));

  keyboard
    .add('press', 'Press keys or chords, one after another.')
    .argument('<key>', 'a name such as enter or F5, a character, or a chord such as ctrl+shift+p')
    .argument('[keys...]', 'more of them')
    .addOption(heldOption())
    .examples('holm keyboard box_3f press ctrl+a delete', 'holm keyboard box_3f press tab tab --held alt')
    .run(async (session, chord: string, then: string[], { held }: { held?: string[] }) => ({
      json: await session.call('press', { chord, then, held }),
    }));

  keyboard
    .add('down', 'Press one key and keep it down.')
    .argument('<key>')
    .addOption(holdOption())
    .examples('holm keyboard box_3f down shift --hold 30')
    .run(async (session, key: string, { hold }: { hold?: number }) => {
      const holding = await session.call('key_down', { key, hold_ms: hold });
      return { json: holding, status: [holdStatus('The key', holding.until_ms)] };
    });

  keyboard
    .add('up', 'Release a key.')
    .argument('<key>')
    .examples('holm keyboard box_3f up shift')
    .run(async (session, key: string) => {
      const released = await session.call('key_up', { key });
      return { json: released, status: [!released.was_down && 'The key was not down.'] };
    });
}
