"""The accessibility bus of a test desktop."""


def allow(desktop):
    """For programs started from now on, including the session bus and whatever that starts."""
    desktop.env.pop("NO_AT_BRIDGE", None)


def start(desktop):
    """As a desktop does at login."""
    allow(desktop)
    launcher = desktop.spawn("/usr/libexec/at-spi-bus-launcher", "--launch-immediately")
    desktop.run("gdbus", "wait", "--session", "--timeout", "30", "org.a11y.Bus")
    return launcher


def is_running(desktop):
    bus = ("-d", "org.freedesktop.DBus", "-o", "/", "-m", "org.freedesktop.DBus.ListNames")
    return "org.a11y.Bus" in desktop.run("gdbus", "call", "--session", *bus).stdout


def address(desktop):
    return _call(desktop, "org.a11y.Bus.GetAddress").split("'")[1]


def switch_on(desktop):
    _call(desktop, "org.freedesktop.DBus.Properties.Set", "org.a11y.Status", "IsEnabled", "<true>")


def is_set(desktop, name):
    return "true" in _call(desktop, "org.freedesktop.DBus.Properties.Get", "org.a11y.Status", name)


def _call(desktop, method, *arguments):
    place = ("--session", "-d", "org.a11y.Bus", "-o", "/org/a11y/bus")
    return desktop.run("gdbus", "call", *place, "-m", method, *arguments).stdout
