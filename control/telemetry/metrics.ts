import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { listBoxes } from '../boxes/lifecycle.ts';
import type { Control } from '../control.ts';

const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120];

/** Counts this server's calls from now on. No label names a box or a workspace, so the series stay few. */
export function metricsOf(control: Control): Registry {
  const register = new Registry();
  const registers = [register];
  collectDefaultMetrics({ register });

  const calls = new Counter({
    name: 'holm_calls_total',
    help: 'Calls that this server has answered, by operation and by "ok" or the error code.',
    labelNames: ['op', 'outcome'],
    registers,
  });
  const durations = new Histogram({
    name: 'holm_call_duration_seconds',
    help: 'How long calls took.',
    labelNames: ['op'],
    buckets: SECONDS,
    registers,
  });
  control.observers.push(({ op, error, duration_ms }) => {
    calls.inc({ op, outcome: error?.code ?? 'ok' });
    durations.observe({ op }, duration_ms / 1000);
  });

  // A store that is down is when the other figures are needed most, so these two never fail a scrape.
  new Gauge({
    name: 'holm_boxes',
    help: 'Boxes by runtime and state. Servers that share a store all report the same.',
    labelNames: ['runtime', 'state'],
    registers,
    async collect() {
      const boxes = await listBoxes(control.fleet).catch(() => []);
      this.reset();
      for (const { runtime, state } of boxes) this.inc({ runtime, state });
    },
  });
  new Gauge({
    name: 'holm_jobs_queued',
    help: 'Jobs that wait or run. It is NaN while the store cannot be read.',
    registers,
    async collect() {
      const jobs = await control.queue.all().catch(() => undefined);
      this.set(jobs?.filter(({ failure }) => !failure).length ?? Number.NaN);
    },
  });
  return register;
}
