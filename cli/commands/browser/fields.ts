import { Argument } from 'commander';
import { Files } from '../../../shared/sdk/files.ts';
import type { HolmCommand } from '../../command.ts';
import { type AimFlags, actionVerb, aimOf, outcomeReply } from './action-command.ts';
import { type PageFlags, pageVerb, QUERY_HELP } from './page-command.ts';

const OPTION_HELP = 'by text or value';

export function addFields(browser: HolmCommand): void {
  const fieldVerb = (name: string, description: string): HolmCommand =>
    actionVerb(browser, name, description).argument('<query>', QUERY_HELP);

  fieldVerb(
    'fill',
    "Replace a field's value, and read it back.\nIt also sets a slider, a color, a date or a time.",
  )
    .withText()
    .argument('<value>', '"" empties it')
    .examples('holm browser box_3f fill Email ada@example.com', 'holm browser box_3f fill @e7 2030-01-31')
    .run(async (session, query: string, text: string, flags: AimFlags) =>
      outcomeReply(await session.call('fill', { query, text, ...aimOf(flags) })),
    );

  fieldVerb('focus', 'Give an element the keyboard, with no click.')
    .examples('holm browser box_3f focus Search')
    .run(async (session, query: string, flags: AimFlags) =>
      outcomeReply(await session.call('focus', { query, ...aimOf(flags) })),
    );

  for (const on of [true, false]) {
    const name = on ? 'check' : 'uncheck';
    fieldVerb(name, `${on ? 'Set' : 'Clear'} a checkbox or a switch, unless it is so already.`)
      .examples(`holm browser box_3f ${name} "I agree"`)
      .run(async (session, query: string, flags: AimFlags) =>
        outcomeReply(await session.call('check', { query, on, ...aimOf(flags) })),
      );
  }

  fieldVerb('select', "Make these options a dropdown's whole selection.")
    .withText()
    .argument('<option...>', OPTION_HELP)
    .examples('holm browser box_3f select Country "United Kingdom"')
    .run(async (session, query: string, options: string[], flags: AimFlags) =>
      outcomeReply(await session.call('choose', { query, options, ...aimOf(flags) })),
    );

  fieldVerb('deselect', 'Clear these options of a dropdown, or all.')
    .withText()
    .argument('[option...]', OPTION_HELP)
    .examples('holm browser box_3f deselect Toppings Olives')
    .run(async (session, query: string, options: string[], flags: AimFlags) =>
      outcomeReply(await session.call('choose', { query, options, drop: true, ...aimOf(flags) })),
    );

  fieldVerb('options', "List a dropdown's options.")
    .examples('holm browser box_3f options Country')
    .run(async (session, query: string, flags: AimFlags) =>
      outcomeReply(await session.call('list_options', { query, ...aimOf(flags) })),
    );

  fieldVerb('upload', 'Give files to a file input, or to a button that asks for some.')
    .argument('<file...>', 'of this machine, which are copied into the box first')
    .option('--in-box', 'the paths are in the box')
    .examples('holm browser box_3f upload Attachment ./report.pdf')
    .run(async (session, query: string, given: string[], flags: AimFlags & { inBox?: boolean }) => {
      const paths = flags.inBox ? given : await new Files(session, session.box).stage(given);
      return outcomeReply(await session.call('upload', { query, paths, ...aimOf(flags) }));
    });

  pageVerb(browser, 'dialog', 'Answer an open confirm, prompt or leave-page dialog.')
    .withText()
    .addArgument(new Argument('<answer>').choices(['accept', 'dismiss']))
    .argument('[text]', "a prompt's answer")
    .examples('holm browser box_3f dialog accept "text for a prompt"', 'holm browser box_3f dialog dismiss')
    .run(async (session, answer: string, text: string | undefined, { tab }: PageFlags) =>
      outcomeReply(await session.call('dialog', { accept: answer === 'accept', text, tab })),
    );
}
