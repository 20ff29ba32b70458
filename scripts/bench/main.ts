import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { Undo } from '../../shared/undo.ts';
import { Rig } from './rig.ts';
import { ROWS, type Row, type Sample } from './rows.ts';

const WARM_UP_ROUNDS = 5;

const { values } = parseArgs({
  options: { rounds: { type: 'string', default: '30' }, only: { type: 'string', default: '' } },
});
const rounds = Number(values.rounds);
const rows = ROWS.filter(({ work }) => work.toLowerCase().includes(values.only.toLowerCase()));
if (!Number.isInteger(rounds) || rounds < 1 || rows.length === 0) {
  console.error('Usage: npm run bench -- [--rounds N] [--only WORDS], where WORDS are part of a row:');
  for (const { work } of ROWS) console.error(`  ${work}`);
  process.exit(2);
}

/** Each round runs every contender once, so that the machine's moods hit them alike. */
async function measure(rig: Rig, row: Row): Promise<Map<string, Sample[]>> {
  const trials = Object.entries({ ...row.holm, ...row.peers });
  const samples = new Map(trials.map(([name]) => [name, [] as Sample[]]));
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (const [name, trial] of trials) {
      const sample = await trial(rig);
      if (round >= 0) samples.get(name)?.push(sample);
    }
  }
  return samples;
}

function quantile(numbers: number[], fraction: number): number {
  return numbers.toSorted((a, b) => a - b)[Math.ceil(numbers.length * fraction) - 1] ?? Number.NaN;
}

function print(row: Row, samples: Map<string, Sample[]>): void {
  const ms = (name: string, fraction: number): number =>
    quantile(samples.get(name)?.map((sample) => sample.ms) ?? [], fraction);
  for (const [name, taken] of samples) {
    const ours = name in row.holm;
    const bytes = quantile(
      taken.flatMap((sample) => sample.bytes ?? []),
      0.5,
    );
    const ratios = Object.keys(row.peers).map(
      (peer) => `${(ms(peer, 0.5) / ms(name, 0.5)).toFixed(1)}x ${peer}`,
    );
    const cells = [
      row.work,
      ours ? `holm, ${name}` : name,
      ms(name, 0.5).toFixed(1),
      ms(name, 0.95).toFixed(1),
      bytes ? (bytes / 1000).toFixed(0) : '',
      ours ? ratios.join(', ') : '',
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}

await using undo = new Undo();
console.error('Opening a box. The first run builds its image, which takes a few minutes.');
const rig = await Rig.open(undo);
const { runtime } = await rig.computer.info();
console.log(
  `${availableParallelism()} cores (${cpus()[0]?.model}), load ${loadavg()[0]?.toFixed(1)}, ` +
    `Node ${process.version}, ${runtime}, ${rounds} rounds\n`,
);
console.log('| Work | Done by | Median, ms | p95, ms | PNG, kB | Speed |');
console.log('| --- | --- | ---: | ---: | ---: | --- |');
for (const row of rows) print(row, await measure(rig, row));
