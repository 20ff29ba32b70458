import type { Tool } from '../tool.ts';
import { appSteps, appTools } from './apps.ts';
import { batchTool } from './batch.ts';
import { boxTools } from './boxes.ts';
import { fileSpellings, fileTools } from './files.ts';
import { historyTools } from './history.ts';
import { inputSteps, inputTools } from './input.ts';
import { loginTools } from './logins.ts';
import { pageActionTools } from './page-actions.ts';
import { pageReadingTools } from './page-reading.ts';
import { peopleTools } from './people.ts';
import { recordTool } from './record.ts';
import { screenTools } from './screen.ts';
import { tabTools } from './tabs.ts';
import { widgetTools } from './widgets.ts';
import { windowSteps, windowTools } from './windows.ts';

const single = [
  ...boxTools,
  ...historyTools,
  ...screenTools,
  recordTool,
  ...inputTools,
  ...windowTools,
  ...appTools,
  ...widgetTools,
  ...tabTools,
  ...pageReadingTools,
  ...pageActionTools,
  ...loginTools,
  ...fileTools,
  ...peopleTools,
];
const steps = [...single.flatMap(({ step }) => step ?? []), ...inputSteps, ...windowSteps, ...appSteps];

export const TOOLS: Tool[] = [...single, batchTool(steps, fileSpellings)];
