"""A GTK window with a widget of each kind. Arguments: title, GTK's version."""

import json
import sys

import gi

title, version = sys.argv[1:]
gi.require_version("Gtk", f"{version}.0")
from gi.repository import GLib, Gtk  # noqa: E402

GLib.set_prgname(f"gtk{version}-editor")
window, box = Gtk.Window(title=title), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
widgets = {
    "text": Gtk.TextView(),
    "line": Gtk.Entry(),
    "password": Gtk.PasswordEntry() if version == "4" else Gtk.Entry(visibility=False),
    "hidden": Gtk.Entry(visibility=False),
    "button": Gtk.Button(label="Send"),
}
add = box.append if version == "4" else box.add
scroller = Gtk.ScrolledWindow(child=widgets["text"], min_content_height=80, min_content_width=400)
for each in (scroller, *list(widgets.values())[1:]):
    add(each)
if version == "4":
    window.set_child(box)
else:
    window.add(box)
    window.show_all()
window.present()
shown = None


def add_terminal():
    gi.require_version("Vte", "2.91")
    from gi.repository import Vte

    widgets["terminal"] = Vte.Terminal(visible=True)
    widgets["terminal"].set_size(40, 3)
    add(widgets["terminal"])


def settle():
    """GTK 4 hears late that the last selection has ended, and would then drop the next one."""
    window.get_display().sync()
    while GLib.MainContext.default().iteration(False):
        pass


def show(name, before, selected, after):
    global shown
    if name not in widgets:
        add_terminal()
    shown, whole = widgets[name], before + selected + after
    span = len(before), len(before + selected)
    shown.grab_focus()
    if name == "text":
        buffer = shown.get_buffer()
        buffer.set_text(whole)
        settle()
        buffer.select_range(*map(buffer.get_iter_at_offset, span))
    elif name == "terminal":
        shown.feed(whole.encode())
    elif name != "button":
        shown.set_text(whole)
        settle()
        shown.select_region(*span)


def text():
    return shown.get_buffer().props.text if shown is widgets["text"] else shown.get_text()


def is_active():
    return window.is_active()


def answer(*_):
    name, *arguments = json.loads(sys.stdin.readline())
    print(json.dumps(globals()[name](*arguments)), flush=True)
    return True


GLib.io_add_watch(0, GLib.PRIORITY_LOW, GLib.IO_IN, answer)
GLib.MainLoop().run()
