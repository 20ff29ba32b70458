import type { Box } from '../../shared/ops/boxes.ts';
import type { Recording } from '../../shared/ops/recording.ts';

/** A screen's state, for a host that shows it. */
export function statusOf(
  { id: box_id, width, height, state }: Box,
  screen = 0,
  { recording, path }: Recording = { recording: false },
): Record<string, unknown> {
  const viewers = { taken_over: false, watching: 0, driving: 0 };
  return { box_id, screen, width, height, state, ...viewers, recording, recording_path: path ?? null };
}
