import { expect } from 'vitest';
import { ORIGINS, startSite } from '../support/site.ts';

export const FIELD = { x: 200, y: 200 };
export const BELOW = { x: 400, y: 450 };

/** Shows a blue page in the box, with a text field at FIELD and nothing at BELOW. */
export async function showForm(computer) {
  const path = await (await startSite(computer)).put(
    '<body style="background:#00f;margin:0"><textarea style="width:600px;height:250px"></textarea>',
  );
  const form = await computer.browser.open(ORIGINS.main + path, { target: 'current' });
  const text = async () => (await form.find('textarea')).elements[0].value ?? '';
  return { form, holds: (wanted) => expect.poll(text).toBe(wanted) };
}
