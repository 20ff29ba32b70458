import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { hostProgram } from '../support/host-program.ts';

export const CHROMIUM = hostProgram('chromium');

/** A person's own browser, for the tests of a file. Call the result to open a page, which is closed after the test. */
export function sharedPerson() {
  let browser;
  beforeAll(async () => {
    // No name is looked up, so it reaches nothing but loopback.
    const args = ['--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.*'];
    browser = await chromium.launch({ executablePath: CHROMIUM, args });
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  afterAll(() => browser?.close());
  return async (url, options) => {
    const permissions = ['clipboard-read', 'clipboard-write'];
    const page = await (
      await browser.newContext({ viewport: { width: 900, height: 700 }, permissions, ...options })
    ).newPage();
    page.faults = [];
    page.on('pageerror', (error) => page.faults.push(error.message));
    page.on('request', (request) => {
      const target = new URL(request.url());
      if (target.host && target.host !== new URL(url).host) page.faults.push(`asked for ${target}`);
    });
    await page.goto(url);
    return page;
  };
}

export function statusIs(page, status) {
  return expect.poll(() => page.locator('#status').textContent(), { timeout: 30_000 }).toBe(status);
}

/** A pixel of the box's screen as the viewer shows it, as 0xRRGGBB. It is rounded, since wayvnc sends JPEG. */
export function pixelIn(page, { x, y }) {
  return page.locator('#screen canvas').evaluate(
    (canvas, at) => {
      const { data } = canvas.getContext('2d').getImageData(...at, 1, 1);
      const [red, green, blue] = data.map((level) => 0x11 * Math.round(level / 0x11));
      return (red << 16) | (green << 8) | blue;
    },
    [x, y],
  );
}

/** Where a point of the box's screen is in the person's window. */
export async function placeIn(page, { x, y }) {
  const canvas = page.locator('#screen canvas');
  const [shown, width] = [await canvas.boundingBox(), await canvas.evaluate((each) => each.width)];
  return [shown.x + (x * shown.width) / width, shown.y + (y * shown.width) / width];
}
