"""A form in GTK 3 or 4: gtk.py VERSION. It adds a line of JSON to /tmp/gtkVERSION.log for each thing that happens."""
import gi, json, sys, time

version = sys.argv[1]
gi.require_version('Gtk', version + '.0')
from gi.repository import GLib

name = 'gtk' + version
old = version == '3'
# GTK takes its windows' class from this as it loads.
GLib.set_prgname(name)
from gi.repository import Gtk


def report(event):
    with open(f'/tmp/{name}.log', 'a') as log:
        print(json.dumps(event), file=log)


def holding(container, child):
    container.add(child) if old else container.set_child(child)
    return container


def button(label, act=None, **properties):
    made = Gtk.Button(label=label, **properties)
    made.connect('clicked', lambda _: act() if act else report(label))
    return made


def ask():
    dialog = Gtk.Dialog(title='Question', transient_for=window, modal=True)
    dialog.add_button('Agree', 1)
    dialog.connect('response', lambda *_: (report('Agreed'), dialog.destroy()))
    dialog.run() if old else dialog.present()


def submit():
    texts = {label: field.get_text() for label, field in fields.items() if label in ('Street', 'City', 'Password')}
    report({**texts, 'Count': fields['Count'].get_value_as_int(), 'Gift': gift.get_active()})


window = Gtk.Window(title='Order')
# A title bar of the application's own brings a border or a shadow, which rectangles must allow for.
bar = Gtk.HeaderBar(title='Order') if old else Gtk.HeaderBar()
bar.pack_start(button('Heading'))
window.set_titlebar(bar)
grid = Gtk.Grid(row_spacing=6, column_spacing=12, margin_top=12, margin_start=12, margin_end=12)
holding(window, grid)
fields = {
    'Street': Gtk.Entry(),
    'City': Gtk.Entry(),
    'Password': Gtk.Entry(visibility=False),
    'Postcode': Gtk.Entry(max_length=4),
    'Reference': Gtk.Entry(editable=False, text='fixed'),
    'Count': Gtk.SpinButton.new_with_range(0, 10, 1),
}
grid.attach(Gtk.Label(label='Delivery'), 1, 0, 1, 1)
for row, (text, field) in enumerate(fields.items(), 1):
    label = Gtk.Label(label=text + ':')
    # The others are known only by their places.
    if text == 'Street':
        label.set_mnemonic_widget(field)
    grid.attach(label, 0, row, 1, 1)
    grid.attach(field, 1, row, 1, 1)

size = Gtk.ComboBoxText()
for choice in ('Small', 'Large'):
    size.append_text(choice)
grid.attach(Gtk.Label(label='Size'), 0, 8, 1, 1)
grid.attach(size, 1, 8, 1, 1)

gift = Gtk.CheckButton(label='Gift')
unseen = button('Unseen')
scrolled = Gtk.Grid()
for row in range(12):
    scrolled.attach(button(f'Row {row}'), 0, row, 1, 1)
others = [
    gift,
    button('Submit', submit),
    button('Submit later'),
    button('Remove', lambda: report('first')),
    button('Remove', lambda: report('second')),
    button('Locked', sensitive=False),
    button('Ask', ask),
    button('Freeze', lambda: time.sleep(600)),
    holding(Gtk.ScrolledWindow(min_content_height=60), scrolled),
    unseen,
]
for index, widget in enumerate(others):
    grid.attach(widget, index % 2, 10 + index // 2, 1, 1)

window.show_all() if old else window.present()
unseen.set_visible(False)
GLib.MainLoop().run()
