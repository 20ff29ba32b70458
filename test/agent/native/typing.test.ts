import { expect, test } from 'vitest';
import { sharedBox } from '../../support/box.ts';
import { nativeDesktop, start } from '../../support/native.ts';

const box = sharedBox(nativeDesktop());

// Each is one field, which saves its text and quits at Return.
const gtk = (version, place) => `
import gi, os
gi.require_version('Gtk', '${version}')
from gi.repository import GLib, Gtk
def done(field):
    open('/tmp/typed', 'w').write(field.get_text())
    loop.quit()
window, field, loop = Gtk.Window(title='Field'), Gtk.Entry(visible=True), GLib.MainLoop()
field.connect('activate', done)
window.${place}(field)
window.present()
loop.run()
`;
const QT = `
from PyQt6.QtWidgets import QApplication, QLineEdit
def done():
    open('/tmp/typed', 'w').write(field.text())
    app.quit()
app = QApplication([])
field = QLineEdit(windowTitle='Field', returnPressed=done)
field.show()
app.exec()
`;

const HAN = String.fromCodePoint(...Array.from({ length: 300 }, (_, index) => 0x4e00 + index * 7));
const TEXT = `Grüße, ЖЖж 👍🏽 𠮷 €~ ${HAN} 😀`;

test.each([
  ['GTK 3', gtk('3.0', 'add')],
  ['GTK 4', gtk('4.0', 'set_child')],
  ['Qt', QT],
])('any text reaches a %s field exactly, typed or pasted, and can be copied from it', async (_, program) => {
  await start(box(), ['python3', '-c', program]);
  await box().windows.waitFor({ title: 'Field' });
  await box().type(TEXT);
  await box().press(['ctrl+a', 'ctrl+c', 'End']);
  expect(await box().clipboard()).toBe(TEXT);
  await box().setClipboard('pasted 世😀');
  await box().press('ctrl+v');
  await box().waitUntilStill();
  await box().press('Enter');
  await expect.poll(() => box().windows.list()).toHaveLength(1);
  expect(await box().files.readText('/tmp/typed')).toBe(`${TEXT}pasted 世😀`);
});
