import type { copyingOps } from '../../shared/ops/copying.ts';
import type { Box } from '../box.ts';
import type { Handlers } from '../handler.ts';

export function copyingHandlers(_box: Box): Handlers<keyof typeof copyingOps> {
  return {};
}
