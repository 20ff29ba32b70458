import { readdirSync, readFileSync } from 'node:fs';

interface Task {
  name: string;
  runnable: boolean;
  group: string | undefined;
  session: string | undefined;
  nice: number;
}

/**
 * Whether a program has a thread that runs, or waits for a CPU. Its copies in its process group count:
 * a browser answers a ping from one process while the page is still at work in another.
 */
export function isWorking(pid: number): boolean {
  return hasWorkingKin(pid, (one, other) => one.name === other.name && one.group === other.group);
}

/** The same for all that was started with it, such as the helper that reads a file for it. */
export function isSessionWorking(pid: number): boolean {
  return hasWorkingKin(pid, (one, other) => one.session === other.session);
}

function hasWorkingKin(pid: number, areKin: (program: Task, other: Task) => boolean): boolean {
  const program = taskAt(`/proc/${pid}`);
  if (!program) return false;
  return numbersIn('/proc').some((other) => {
    const process = taskAt(`/proc/${other}`);
    if (!process || !areKin(program, process)) return false;
    return numbersIn(`/proc/${other}/task`).some((id) => {
      const thread = taskAt(`/proc/${other}/task/${id}`);
      return thread?.runnable && thread.nice <= program.nice;
    });
  });
}

// Processes and threads end at any moment, so what cannot be read is taken as gone.

function numbersIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => /^\d+$/.test(name));
  } catch {
    return [];
  }
}

function taskAt(folder: string): Task | undefined {
  try {
    const stat = readFileSync(`${folder}/stat`, 'utf8');
    const name_end = stat.lastIndexOf(')');
    const fields = stat.slice(name_end + 2).split(' ', 17);
    const name = stat.slice(stat.indexOf('(') + 1, name_end);
    return {
      name,
      runnable: fields[0] === 'R',
      group: fields[2],
      session: fields[3],
      nice: Number(fields[16]),
    };
  } catch {
    return undefined;
  }
}
