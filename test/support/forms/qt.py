"""The form of gtk.py in Qt. It reports to /tmp/qt.log."""
import json, time
from PyQt6.QtWidgets import *

app = QApplication(['qt'])
app.setDesktopFileName('qt')


def report(event):
    with open('/tmp/qt.log', 'a') as log:
        print(json.dumps(event), file=log)


def button(label, act=None, **properties):
    return QPushButton(label, clicked=lambda: act() if act else report(label), **properties)


def ask():
    dialog = QDialog(window, windowTitle='Question')
    QVBoxLayout(dialog).addWidget(button('Agree', dialog.accept))
    dialog.exec()
    report('Agreed')


def submit():
    texts = {label: fields[label].text() for label in ('Street', 'City', 'Password')}
    report({**texts, 'Count': fields['Count'].value(), 'Gift': gift.isChecked()})


window = QWidget(windowTitle='Order')
grid = QGridLayout(window)
fields = {
    'Street': QLineEdit(),
    'City': QLineEdit(),
    'Password': QLineEdit(echoMode=QLineEdit.EchoMode.Password),
    'Postcode': QLineEdit(maxLength=4),
    'Reference': QLineEdit('fixed', readOnly=True),
    'Count': QSpinBox(maximum=10),
}
grid.addWidget(QLabel('Delivery'), 0, 1)
for row, (text, field) in enumerate(fields.items(), 1):
    label = QLabel(text + ':')
    if text == 'Street':
        label.setBuddy(field)
    grid.addWidget(label, row, 0)
    grid.addWidget(field, row, 1)

gift = QCheckBox('Gift')
unseen = button('Unseen')
scrolled = QWidget()
rows = QVBoxLayout(scrolled)
for row in range(12):
    rows.addWidget(button(f'Row {row}'))
area = QScrollArea(maximumHeight=70)
area.setWidget(scrolled)
others = [
    gift,
    button('Submit', submit),
    button('Submit later'),
    button('Remove', lambda: report('first')),
    button('Remove', lambda: report('second')),
    button('Locked', enabled=False),
    button('Ask', ask),
    button('Freeze', lambda: time.sleep(600)),
    area,
    unseen,
]
for index, widget in enumerate(others):
    grid.addWidget(widget, 10 + index // 2, index % 2)

bar = QMenuBar()
bar.addMenu('More').addAction('Ask by menu', ask)
grid.setMenuBar(bar)
unseen.hide()
window.show()
app.exec()
