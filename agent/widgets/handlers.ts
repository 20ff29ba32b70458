import type { Boot } from '../../shared/boot.ts';
import { HolmError } from '../../shared/errors.ts';
import type { Output } from '../../shared/ops/table.ts';
import type { widgetOps } from '../../shared/ops/widgets.ts';
import type { Desktop } from '../desktop/desktop.ts';
import type { Handlers, ScreenContext } from '../handler.ts';
import { Silence } from './application.ts';
import { choose } from './choose.ts';
import { describe, subjectOf } from './describe.ts';
import { fill, takesValue } from './fill.ts';
import { focus, takesFocus } from './focus.ts';
import { find, tree } from './look.ts';
import type { Match } from './match.ts';
import { press, takesPress } from './press.ts';
import { Registry } from './registry.ts';
import type { Scene } from './survey.ts';

type Outcome = Output<'press_widget'>;

export function widgetHandlers({ features }: Boot): Handlers<keyof typeof widgetOps> {
  // A screen's buses last as long as its desktop.
  const registries = new WeakMap<Desktop, Registry>();

  function within<Result>(
    { screen, desktop, deadline }: ScreenContext,
    work: (scene: Scene) => Promise<Result>,
  ) {
    if (!features.includes('accessibility'))
      throw new HolmError(
        'unsupported',
        'This box has no widgets: it was opened without the "accessibility" feature, which cannot be added later. Open another, or use screen coordinates.',
      );
    const registry = registries.get(desktop) ?? new Registry(screen);
    registries.set(desktop, registry);
    return deadline.race(work({ registry, desktop, deadline }));
  }

  return {
    widget_tree: async (input, context) => within(context, (scene) => tree(scene, input)),
    find_widgets: async (input, context) => within(context, (scene) => find(scene, input)),
    press_widget: async ({ node, action }, context) =>
      within(context, async (scene) => {
        const match = await choose(scene, node, takesPress);
        return act(scene, match, () => press(scene, match, action));
      }),
    fill_widget: async ({ node, value }, context) =>
      within(context, async (scene) => {
        const match = await choose(scene, node, takesValue);
        return act(scene, match, () => fill(scene, match, value).then(() => undefined));
      }),
    focus_widget: async ({ node }, context) =>
      within(context, async (scene) => {
        const match = await choose(scene, node, takesFocus);
        return act(scene, match, () => focus(scene, match).then(() => undefined));
      }),
  };
}

/** Does something to a widget, and reports it as it is afterwards. */
async function act(
  { desktop, deadline }: Scene,
  match: Match,
  work: () => Promise<string | undefined>,
): Promise<Outcome> {
  const before = await describe(match, desktop.size);
  // The call may have been cut short while the application took its time to answer.
  deadline.check();
  try {
    desktop.expectDrawing();
    const action = await work();
    desktop.expectReaction();
    return { node: (await match.widget.refresh()) ? await describe(match, desktop.size) : before, action };
  } catch (error) {
    if (!(error instanceof Silence)) throw error;
    throw new HolmError(
      'timeout',
      `${subjectOf(match)} was sent the action, which may have run. ${error.message}`,
    );
  }
}
