"""A Qt window with a widget of each kind. Arguments: title, Qt's version."""

import json
import sys
from importlib import import_module

title, version = sys.argv[1:]
core, gui, qt = (import_module(f"PyQt{version}.Qt{name}") for name in ("Core", "Gui", "Widgets"))

application = qt.QApplication([f"qt{version}-editor"])
window = qt.QWidget(windowTitle=title)
widgets = {
    "text": qt.QPlainTextEdit(),
    "line": qt.QLineEdit(),
    "password": qt.QLineEdit(echoMode=qt.QLineEdit.EchoMode.Password),
    "button": qt.QPushButton("Send"),
}
layout = qt.QVBoxLayout(window)
for each in widgets.values():
    layout.addWidget(each)
window.show()
shown = None


def show(name, before, selected, after):
    global shown
    shown, whole = widgets[name], before + selected + after
    start, length = (len(each.encode("utf-16-le")) // 2 for each in (before, selected))
    shown.setFocus()
    if name == "text":
        shown.setPlainText(whole)
        cursor = shown.textCursor()
        cursor.setPosition(start)
        cursor.setPosition(start + length, gui.QTextCursor.MoveMode.KeepAnchor)
        shown.setTextCursor(cursor)
    elif name != "button":
        shown.setText(whole)
        shown.setCursorPosition(start)
        shown.setSelection(start, length)


def text():
    return shown.toPlainText() if shown is widgets["text"] else shown.text()


def is_active():
    return window.isActiveWindow()


def answer():
    name, *arguments = json.loads(sys.stdin.readline())
    print(json.dumps(globals()[name](*arguments)), flush=True)


notifier = core.QSocketNotifier(0, core.QSocketNotifier.Type.Read, activated=answer)
application.exec()
