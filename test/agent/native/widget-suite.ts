import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { start } from '../../support/native.ts';
import { ON_WAYLAND } from '../../support/server.ts';
import { refused } from '../browser/support.ts';

const PROGRAMS = { gtk3: ['gtk.py', '3'], gtk4: ['gtk.py', '4'], qt: ['qt.py'] };

/** Starts one of the programs in test/support/forms, and gives its window. */
export async function openForm(computer, app, [script, ...args] = PROGRAMS[app]) {
  const source = readFileSync(new URL(`../../support/forms/${script}`, import.meta.url), 'utf8');
  await computer.files.write(`/tmp/${script}`, source);
  await computer.files.write(`/tmp/${app}.log`, '');
  await start(computer, ['python3', `/tmp/${script}`, ...args]);
  return computer.windows.waitFor(app);
}

export async function closeForms(computer) {
  await computer.exec(['pkill', '-KILL', '-f', '^python3 /tmp/']);
  await vi.waitUntil(async () => (await computer.windows.list()).length === 1, 15_000);
}

/** What a program says has happened to it. */
export async function received(computer, app) {
  const { stdout } = await computer.exec(['cat', `/tmp/${app}.log`]);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** What holds of widgets on every display server. `box` gives a Computer that has the three toolkits. */
export function widgetSuite(box) {
  const widgets = () => box().widgets;
  const first = async (query) => (await widgets().find(query)).nodes[0];

  // Qt is first because it registers only once something else has started the accessibility bus.
  describe.each(['qt', 'gtk3', 'gtk4'])('a form in %s', (app) => {
    const events = () => received(box(), app);
    let window;
    beforeAll(async () => {
      window = await openForm(box(), app);
    });
    beforeEach(() => box().files.write(`/tmp/${app}.log`, ''));
    afterAll(() => closeForms(box()));

    test('is filled in and submitted by names, and its password shows nowhere', async () => {
      expect(await widgets().fill('street', '12 Bishop Street')).toMatchObject({
        role: 'text',
        labelled: 'Street:',
        value: '12 Bishop Street',
      });
      await widgets().fill('City', 'Zürich 東京 🙂');
      const secret = await widgets().fill('Password', 'hunter2🙂');
      await widgets().fill('Count', '7');
      expect((await widgets().press('Gift')).states).toContain('checked');
      await widgets().press('Submit');
      expect(await events()).toEqual([
        { Street: '12 Bishop Street', City: 'Zürich 東京 🙂', Password: 'hunter2🙂', Count: 7, Gift: true },
      ]);
      const seen = [secret, await widgets().find('Password'), await widgets().tree({ depth: 20 })];
      expect(JSON.stringify(seen)).not.toContain('hunter');
    });

    test('gives rectangles that a click hits, after its window has moved', async () => {
      await box().windows.move(window, { x: 417, y: 133 });
      const { at, width, height } = await first('Submit later');
      // The corners show an error of a few pixels, which the middle would forgive.
      for (const side of [0, -1, 1]) {
        await box().click({ x: at.x + side * ((width >> 1) - 3), y: at.y + side * ((height >> 1) - 3) });
        await box().waitUntilStill({ settle_ms: 100 });
      }
      await expect.poll(events).toEqual(Array(3).fill('Submit later'));
    });

    test('presses what is out of view or covered, each time that it is asked', async () => {
      expect((await first('Row 11')).at).toBeUndefined();
      await box().windows.focus(await box().windows.waitFor('chromium'));
      for (const _ of [1, 2]) await widgets().press('Row 11');
      expect(await events()).toEqual(['Row 11', 'Row 11']);
      if (app !== 'qt') expect((await first('Heading')).at).toBeDefined();
    });

    test('focuses a field, so that keys go there', async () => {
      expect((await widgets().focus('Postcode')).states).toContain('focused');
      await box().type('8001');
      expect((await first('Postcode')).value).toBe('8001');
    });

    test('refuses what would be no success', async () => {
      const { message } = await refused(widgets().press('Remove'), 'failed', '2 widgets');
      const { nodes } = await widgets().find('Remove');
      for (const { id } of nodes) expect(message).toContain(id);
      await widgets().press(nodes.find(({ at }) => at.x === Math.min(...nodes.map((node) => node.at.x))));
      await refused(widgets().press('Locked'), 'failed', 'disabled');
      // GTK 4 does not publish what is hidden.
      if (app !== 'gtk4') await refused(widgets().press('Unseen'), 'failed', 'hidden');
      await refused(widgets().fill('Postcode', '123456'), 'failed', '"1234"');
      await refused(widgets().fill('Reference', 'x'), 'failed', 'read-only');
      await refused(widgets().fill('Count', '11'), 'bad_request', 'from 0 to 10');
      await refused(widgets().fill('Delivery', 'x'), 'failed', 'holds no value');
      await refused(widgets().press('Submit', { action: 'explode' }), 'failed', /Its actions: /);
      expect(await events()).toEqual(['second']);
    });

    test('returns from a press that opens a modal dialog, and drives the dialog', async () => {
      for (const opener of app === 'qt' ? ['Ask', 'Ask by menu'] : ['Ask']) {
        await widgets().press(opener);
        await box().windows.waitFor({ title: 'Question' });
        // Qt tells no Wayland compositor that a dialog is modal.
        if (opener === 'Ask' && !(app === 'qt' && ON_WAYLAND))
          await refused(widgets().press('Submit'), 'failed', 'modal dialog "Question"');
        await widgets().press('Agree');
      }
      await expect.poll(events).toEqual(app === 'qt' ? ['Agreed', 'Agreed'] : ['Agreed']);
    });
  });

  test('a hung application costs one timeout that names it, and the others go on', async () => {
    await openForm(box(), 'gtk3');
    const other = await openForm(box(), 'qt');
    try {
      const freezing = widgets().press({ query: 'Freeze', app: 'gtk3' });
      await refused(freezing, 'timeout', /"gtk3" \(pid \d+\) has not answered/i);
      await box().windows.focus(other);
      // Each would run out of time if it waited for the silence again.
      for (const city of 'abcdefghijklm') await widgets().fill('City', city);
      const { nodes, notes } = await widgets().find('City');
      expect(nodes[0]).toMatchObject({ value: 'm' });
      expect(notes.join()).toMatch(/"gtk3".*hung/i);
      await refused(widgets().find('Nowhere'), 'timeout', /gtk3/i);
    } finally {
      await closeForms(box());
    }
  }, 60_000);
}
