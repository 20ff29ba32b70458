import { catalog } from '../images/apps.ts';
import type { Sink } from '../shared/call.ts';
import type { Deadline } from '../shared/deadline.ts';
import type { Box } from '../shared/ops/boxes.ts';
import type { ControlOpName, Output, Parsed } from '../shared/ops/table.ts';
import type { Fleet } from './boxes/fleet.ts';
import { buildImage, listImages, removeImage } from './boxes/images.ts';
import { installApps } from './boxes/install.ts';
import { launch } from './boxes/launch.ts';
import { extend, getBox, listBoxes, pause, remove, resume, stop } from './boxes/lifecycle.ts';
import { sweep, sweepStrays } from './boxes/sweep.ts';
import { giveAddress } from './devtools/address.ts';
import type { Forwarders } from './forwarder/forwarders.ts';
import { listProfiles, removeProfile } from './logins/profiles.ts';
import { loadState, removeState, saveState } from './logins/states.ts';
import { describeRuntimes } from './runtimes/describe.ts';
import { giveLink, giveTicket, handOver, withLink } from './viewer/links.ts';

export interface Context {
  fleet: Fleet;
  forwarders: Forwarders;
  /** The whole id of the box, for an operation that targets one. */
  id: string;
  screen: number;
  /** The holmd that took the call, as its caller knows it. A control plane with no server has none. */
  origin?: string;
  deadline: Deadline;
  output?: Sink;
}

type Handlers = { [Name in ControlOpName]: (input: Parsed<Name>, context: Context) => Promise<Output<Name>> };

/** For a handler that describes a box: adds its viewer's link. */
function linked<Input, Result extends Box>(
  handler: (input: Input, context: Context) => Promise<Result>,
): (input: Input, context: Context) => Promise<Result> {
  return async (input, context) => withLink(await handler(input, context), context);
}

export const handlers: Handlers = {
  launch: linked((input, { fleet, deadline, output }) => launch(fleet, input, deadline, output)),
  list_boxes: async (_, context) => ({
    boxes: await Promise.all((await listBoxes(context.fleet)).map((box) => withLink(box, context))),
  }),
  get_box: linked((_, { fleet, id }) => getBox(fleet, id)),
  pause: linked((_, { fleet, id }) => pause(fleet, id)),
  stop: (_, { fleet, id }) => stop(fleet, id),
  resume: linked((_, { fleet, id, deadline }) => resume(fleet, id, deadline)),
  extend: linked(({ by_secs }, { fleet, id, deadline }) => extend(fleet, id, by_secs, deadline)),
  remove: (_, { fleet, id }) => remove(fleet, id).then(() => ({})),
  cdp_address: giveAddress,
  viewer_link: giveLink,
  viewer_ticket: giveTicket,
  viewer_origin: async (_, { origin = null }) => ({ origin }),
  takeover: handOver,
  async sweep(_, { fleet }) {
    const boxes = [...(await sweep(fleet)), ...(await sweepStrays(fleet))];
    return { removed: boxes.length, boxes };
  },
  get_catalog: async () => ({ apps: catalog() }),
  install_apps: installApps,
  build_image: buildImage,
  list_images: listImages,
  remove_image: removeImage,
  save_state: saveState,
  load_state: loadState,
  list_states: async (_, { fleet }) => ({ names: await fleet.store.states.list() }),
  remove_state: ({ name }, { fleet }) => removeState(fleet.store.states, name).then(() => ({})),
  list_profiles: async (_, { fleet }) => ({ profiles: await listProfiles(fleet) }),
  remove_profile: (input, { fleet }) => removeProfile(fleet, input).then(() => ({})),
  list_runtimes: async (_, { fleet }) => ({
    runtimes: await describeRuntimes(fleet.registry, await listBoxes(fleet)),
  }),
};
