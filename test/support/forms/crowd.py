"""A GTK 3 window with about 300 widgets, in 100 rows. With an argument, it has a list of that many rows too."""
import gi, sys

gi.require_version('Gtk', '3.0')
from gi.repository import GLib

GLib.set_prgname('crowd')
from gi.repository import Gtk


def scrolling(child):
    pane = Gtk.ScrolledWindow()
    pane.add(child)
    return pane


grid = Gtk.Grid()
for row in range(100):
    label, field = Gtk.Label(label=f'Field {row}'), Gtk.Entry()
    label.set_mnemonic_widget(field)
    for column, widget in enumerate([label, field, Gtk.Button(label=f'Button {row}')]):
        grid.attach(widget, column, row, 1, 1)
panes = Gtk.Box(homogeneous=True)
panes.add(scrolling(grid))

if sys.argv[1:]:
    store = Gtk.ListStore(str)
    for row in range(int(sys.argv[1])):
        store.append([f'Item {row}'])
    view = Gtk.TreeView(model=store, fixed_height_mode=True)
    column = Gtk.TreeViewColumn('Items', Gtk.CellRendererText(), text=0)
    column.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
    view.append_column(column)
    view.scroll_to_cell(len(store) // 2)
    panes.add(scrolling(view))

window = Gtk.Window(title='Crowd', default_width=800, default_height=500)
window.add(panes)
window.show_all()
Gtk.main()
