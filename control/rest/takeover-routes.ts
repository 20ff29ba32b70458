import { route, SCREEN } from './route.ts';

export const takeoverRoutes = [
  route({ method: 'POST', url: `${SCREEN}/takeover`, op: 'takeover', body: 'input' }),
  route({ method: 'DELETE', url: `${SCREEN}/takeover`, op: 'release', status: 204 }),
  route({ method: 'POST', url: `${SCREEN}/takeover/wait`, op: 'wait_person', body: 'input' }),
  route({ method: 'GET', url: `${SCREEN}/viewers`, op: 'viewers' }),
  route({ method: 'POST', url: `${SCREEN}/viewer/link`, op: 'viewer_link' }),
  route({ method: 'POST', url: `${SCREEN}/viewer/ticket`, op: 'viewer_ticket', body: 'input' }),
  route({ method: 'GET', url: '/v1/viewer/origin', op: 'viewer_origin' }),
];
