import type { fileOps } from '../../shared/ops/files.ts';
import { exec } from '../commands/exec.ts';
import { shell } from '../commands/shell.ts';
import type { Handlers } from '../handler.ts';
import { glob } from './glob.ts';
import { grep } from './grep.ts';
import { listFiles } from './list.ts';
import { readFile } from './read.ts';
import { writeFile } from './write.ts';

export const fileHandlers: Handlers<keyof typeof fileOps> = {
  read_file: readFile,
  write_file: writeFile,
  list_files: listFiles,
  grep,
  glob,
  exec,
  shell,
};
