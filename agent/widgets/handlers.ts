import { HolmError } from '../../shared/errors.ts';
import type { Output } from '../../shared/ops/table.ts';
import type { WidgetQuery, widgetOps } from '../../shared/ops/widgets.ts';
import type { Desktop } from '../desktop/desktop.ts';
import type { Handlers, ScreenContext } from '../handler.ts';
import type { Accessible } from './accessible.ts';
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

// A screen's buses last as long as its desktop.
const registries = new WeakMap<Desktop, Registry>();

export const widgetHandlers: Handlers<keyof typeof widgetOps> = {
  widget_tree: (input, context) => inScene(context, (scene) => tree(scene, input)),
  find_widgets: (input, context) => inScene(context, (scene) => find(scene, input)),
  press_widget: ({ node, action }, context) =>
    inScene(context, (scene) => act(scene, node, takesPress, (match) => press(scene, match, action))),
  fill_widget: ({ node, value }, context) =>
    inScene(context, (scene) => act(scene, node, takesValue, (match) => fill(scene, match, value))),
  focus_widget: ({ node }, context) =>
    inScene(context, (scene) => act(scene, node, takesFocus, (match) => focus(scene, match))),
};

function inScene<Result>(
  { screen, desktop, deadline }: ScreenContext,
  work: (scene: Scene) => Promise<Result>,
): Promise<Result> {
  const registry = registries.get(desktop) ?? new Registry(screen);
  registries.set(desktop, registry);
  return deadline.race(work({ registry, desktop, deadline }));
}

/** Does something to the widget that a query means, and reports it as it is afterwards. `work` may name its action. */
async function act(
  scene: Scene,
  query: WidgetQuery,
  suits: (widget: Accessible) => boolean,
  work: (match: Match) => Promise<string> | Promise<void>,
): Promise<Output<'press_widget'>> {
  const { desktop, deadline } = scene;
  const match = await choose(scene, query, suits);
  const before = await describe(match, desktop.size);
  // The call may have been cut short while the application took its time to answer.
  deadline.check();
  try {
    desktop.expectDrawing();
    const action = (await work(match)) ?? undefined;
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
