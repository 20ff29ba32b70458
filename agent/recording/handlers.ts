import type { recordingOps } from '../../shared/ops/recording.ts';
import type { Handlers } from '../handler.ts';
import type { Recorder } from './recorder.ts';

export function recordingHandlers(
  recorderOf: (screen: number) => Recorder,
): Handlers<keyof typeof recordingOps> {
  return {
    async start_recording({ fps }, { screen, desktop, deadline }) {
      await desktop.settle(deadline);
      return recorderOf(screen).start(desktop, fps, deadline);
    },
    async stop_recording(_, { screen, desktop, deadline }) {
      // The film ends with what the last input did.
      await desktop.settle(deadline);
      return recorderOf(screen).stop(deadline);
    },
    recording_status: async (_, { screen }) => recorderOf(screen).status(),
  };
}
