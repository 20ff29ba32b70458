/** One request to a holmd. The body of the reply is parsed if it is JSON. */
export async function ask({ url }, method, path, body, headers = {}) {
  const json = body && { 'content-type': 'application/json' };
  const reply = await fetch(url + path, {
    method,
    body: JSON.stringify(body),
    headers: { ...json, ...headers },
  });
  const bytes = Buffer.from(await reply.arrayBuffer());
  const is_json = reply.headers.get('content-type')?.includes('json');
  return { status: reply.status, headers: reply.headers, body: is_json ? JSON.parse(bytes) : bytes };
}

/** What a launch of a small box with no network posts. */
export const SMALL = { spec: { desktop: { width: 400, height: 300 }, policy: { network: false } } };

export async function removeAllBoxes(holmd) {
  for (const { id } of (await ask(holmd, 'GET', '/v1/boxes')).body.boxes)
    await ask(holmd, 'DELETE', `/v1/boxes/${id}`, undefined, { 'x-holm-confirm-delete': 'yes' });
}

/** The value of one series of /metrics, or 0. */
export async function metric(holmd, series, headers) {
  const lines = String((await ask(holmd, 'GET', '/metrics', undefined, headers)).body).split('\n');
  return Number(
    lines
      .find((line) => line.startsWith(`${series} `))
      ?.split(' ')
      .at(-1) ?? 0,
  );
}
