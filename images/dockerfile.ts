import { BOX_PATHS, BOX_USER } from '../shared/boot.ts';
import { HolmError } from '../shared/errors.ts';
import { installCommands } from './apt.ts';
import { BOX_COMMAND, BOX_ENVIRONMENT, type System } from './image.ts';

/** The folder of a build's context that holds our own files. */
export const OWN_FOLDER = 'own';

const IMAGE_REFERENCE = /^[a-z0-9][\w./:@-]{0,511}$/i;

/** The steps that turn a base into a system. */
export function systemSteps({ packages, setup }: System): string[] {
  return ['USER root', ...packages.map(installCommands).map(runStep), runStep(setup)];
}

/** The steps that turn a system into a box's image. The files come last, so that a new agent costs one step. */
export const OWN_STEPS = [
  `ENV ${Object.entries(BOX_ENVIRONMENT)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ')}`,
  `USER ${BOX_USER.uid}:${BOX_USER.gid}`,
  // A new volume takes its owner from the folder that it is mounted on.
  runStep([`mkdir -p -m 700 ${BOX_PATHS.browser_data}`]),
  `WORKDIR ${BOX_USER.home}`,
  `ENTRYPOINT ${JSON.stringify(BOX_COMMAND)}`,
  `COPY ${OWN_FOLDER}/ /`,
];

/** A one-stage Dockerfile. */
export function dockerfile(from: string, steps: string[]): string {
  checkReference(from);
  return [`FROM ${from}`, ...steps, ''].join('\n');
}

function checkReference(image: string): void {
  if (IMAGE_REFERENCE.test(image)) return;
  const shown = JSON.stringify(image.slice(0, 100));
  throw new HolmError('bad_request', `${shown} is not an image's name. Give one such as "debian:trixie".`);
}

function runStep(commands: string[]): string {
  return `RUN ${commands.join(' && ')}`;
}
