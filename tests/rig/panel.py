"""A real xfce4-panel with a tray, and a user who looks at it and clicks in it."""

import contextlib
import threading
from typing import get_args

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MessageType, Properties, new_method_call
from jeepney.bus_messages import Monitoring
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg
from Xlib import X, error
from Xlib.display import Display

from saykey.desktop.interfaces import TrayState
from tests.rig.desktop import wait_until
from tools.draw_icons import draw_argb

WATCHER = DBusAddress(
    "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher", "org.kde.StatusNotifierWatcher"
)
SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="dark-mode" type="bool" value="{dark}"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="position-locked" type="bool" value="true"/>
      <property name="length" type="uint" value="100"/>
      <property name="size" type="uint" value="28"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
    </property>
  </property>
  <property name="plugins" type="empty">
    <property name="plugin-1" type="string" value="systray">
      <property name="square-icons" type="bool" value="true"/>
      <property name="icon-size" type="int" value="{icon_size}"/>
    </property>
  </property>
</channel>
"""
# The panel runs along the top of the screen, with the tray at its left end.
ICON_AT = ("14", "14")


class Panel:
    """Needs the desktop's X server and session bus. It is started at once, and ends with the desktop."""

    def __init__(self, desktop, dark=False, icon_size=22):
        self._desktop = desktop
        self._icons = {draw_argb(state, 16): state for state in get_args(TrayState)}
        self._histories = []
        self._fetched = None
        self._clicked = []
        settings = desktop.home / ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(SETTINGS.format(dark=str(dark).lower(), icon_size=icon_size))
        self.process = self._monitor = None
        self.start()

    def start(self):
        self._fetched = None
        if not (self._monitor and self._monitor.is_alive()):
            connection = self._connect()
            rules = ["type='method_return'", "type='method_call',interface='com.canonical.dbusmenu'"]
            unwrap_msg(connection.send_and_get_reply(Monitoring().BecomeMonitor(rules), timeout=30))
            self._monitor = threading.Thread(target=self._overhear, args=(connection,), daemon=True)
            self._monitor.start()
        self.process = self._desktop.spawn("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
        wait_until(lambda: self.items() is not None, lambda: f"the tray: {self.process.log.read_text()}")

    def stop(self):
        self._desktop.stop(self.process)
        wait_until(lambda: self.items() is None, "the tray to go")

    def restart(self):
        """Also the way to bring the panel back after the bus was restarted."""
        self.stop()
        self.start()

    def items(self):
        """The registered items' addresses, or None while there is no tray."""
        with contextlib.suppress(DBusErrorResponse, OSError):
            return self._call(Properties(WATCHER).get("RegisteredStatusNotifierItems"))[0][1]

    def icon_state(self):
        """The state whose picture the panel last fetched, or None while it has no icon."""
        fetched = self._fetched
        return self._state(fetched) if fetched and self.items() else None

    def tooltip(self):
        """The tooltip's text as the panel last fetched it, still escaped as markup."""
        return self._fetched and self._fetched["ToolTip"][1][3]

    def watch_states(self):
        """A list that starts with the present state, if any, and grows with each change the panel sees."""
        history = [state] if (state := self.icon_state()) else []
        self._histories.append(history)
        return history

    def menu(self, *labels):
        """The properties of each item of the menu, or of the submenu under these labels."""
        return [properties for _, properties, _ in self._children(self._find(labels)[0])]

    def open_menu(self):
        wait_until(self.icon_state, "the tray icon")

        def opens():
            # A click is lost until the panel has drawn the icon and loaded its menu.
            self._desktop.run("xdotool", "mousemove", *ICON_AT, "click", "1")
            with contextlib.suppress(TimeoutError):
                return wait_until(self.open_menus, "the menu", timeout=2)

        wait_until(opens, "the menu to open")

    def choose(self, *labels):
        """Click the icon, then go to the item whose labels start with these, and activate it."""
        wait_until(self.icon_state, "the tray icon")
        self._find(labels)
        self.open_menu()
        self.activate(*labels)

    def activate(self, *labels):
        """The second half of `choose`, in a menu that is already open."""
        (wanted, _, _), steps = self._find(labels)
        self._clicked.clear()
        for depth, step in enumerate(steps, 1):
            wait_until(lambda depth=depth: self.open_menus() >= depth, "the submenu")
            last = "Return" if depth == len(steps) else "Right"
            self._desktop.run("xdotool", "key", "--delay", "4", "Home", *["Down"] * step, last)
        wait_until(lambda: self._clicked, f"the panel to report a click on {labels}")
        assert self._clicked == [wanted], f"the panel activated another item than {labels}"
        wait_until(lambda: not self.open_menus(), "the menu to close")

    def tell(self, event):
        """As GNOME's and KDE's trays do when the menu has "opened" or "closed". This panel does not."""
        self._call(new_method_call(self._menu_address(), "Event", "isvu", (0, event, ("i", 0), 0)))

    def open_menus(self):
        with contextlib.closing(Display(self._desktop.env["DISPLAY"])) as display:
            kind, menu = map(display.get_atom, ("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_POPUP_MENU"))
            count = 0
            for window in display.screen().root.query_tree().children:
                with contextlib.suppress(error.BadWindow):
                    if window.get_attributes().map_state == X.IsViewable:
                        kinds = window.get_full_property(kind, X.AnyPropertyType)
                        count += bool(kinds and menu in kinds.value)
            return count

    def _menu_address(self):
        name = wait_until(self.items, "a tray item")[0].split("/")[0]
        return DBusAddress("/MenuBar", name, "com.canonical.dbusmenu")

    def _find(self, labels):
        """The item under these labels, and how many presses of Down reach it in each menu on the way."""
        node = self._call(new_method_call(self._menu_address(), "GetLayout", "iias", (0, -1, [])))[1]
        steps = []
        for label in labels:
            choices = [child for child in self._children(node) if child[1].get("enabled")]
            names = [child[1]["label"] for child in choices]
            matches = [name for name in names if name.startswith(label)]
            assert matches, f"no enabled item starts with {label!r} among {names}"
            steps.append(names.index(min(matches, key=len)))
            node = choices[steps[-1]]
        return node, steps

    @staticmethod
    def _children(node):
        def plain(properties):
            values = {name: value for name, (_, value) in properties.items()}
            return values | ({"label": values["label"].replace("__", "_")} if "label" in values else {})

        return [(key, plain(properties), below) for _, (key, properties, below) in node[2]]

    def _connect(self):
        return open_dbus_connection(self._desktop.env["DBUS_SESSION_BUS_ADDRESS"], auth_timeout=30)

    def _call(self, message):
        with self._connect() as connection:
            return unwrap_msg(connection.send_and_get_reply(message, timeout=30))

    def _state(self, properties):
        pictures = (pixels for _, _, pixels in properties["IconPixmap"][1])
        return next((self._icons[pixels] for pixels in pictures if pixels in self._icons), "unknown")

    def _overhear(self, connection):
        with connection, contextlib.suppress(OSError):
            while True:
                message = connection.receive()
                fields, body = message.header.fields, message.body
                if message.header.message_type is MessageType.method_call:
                    events = {"Event": [body], "EventGroup": body and body[0]}.get(
                        fields[HeaderFields.member], []
                    )
                    self._clicked += [key for key, kind, *_ in events if kind == "clicked"]
                elif fields.get(HeaderFields.signature) == "a{sv}" and "IconPixmap" in body[0]:
                    self._fetched = body[0]
                    for history in self._histories:
                        if history[-1:] != [self._state(body[0])]:
                            history.append(self._state(body[0]))
