"""A new document in LibreOffice Writer, driven through UNO. Argument: title."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.connection import NoConnectException

title = sys.argv[1]
pipe = f"pipe,name={title}-{Path.home().parent.name};urp;"
profile = f"-env:UserInstallation={(Path.home() / title).as_uri()}"
command = ("soffice", profile, "--norestore", "--nologo", "--nodefault", f"--accept={pipe}")
office = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def service(context, name):
    return context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", context)


def connect():
    resolver = service(uno.getComponentContext(), "bridge.UnoUrlResolver")
    while office.poll() is None:
        try:
            return resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.1)
    sys.exit("LibreOffice has ended")


def switch_off(path, name):
    node = uno.createUnoStruct("com.sun.star.beans.PropertyValue", Name="nodepath", Value=path)
    settings = service(context, "configuration.ConfigurationProvider").createInstanceWithArguments(
        "com.sun.star.configuration.ConfigurationUpdateAccess", (node,)
    )
    settings.setPropertyValue(name, False)
    settings.commitChanges()


context = connect()
switch_off("/org.openoffice.Office.Common/Misc", "ShowTipOfTheDay")
# Its own capitals would hide Saykey's.
switch_off("/org.openoffice.Office.Writer/AutoFunction/Format/ByInput", "Enable")
document = service(context, "frame.Desktop").loadComponentFromURL("private:factory/swriter", "_blank", 0, ())
document.setTitle(title)
# On a busy machine the window may miss the document's change of title.
document.CurrentController.Frame.setTitle(title)


def append(marked):
    """Returns where the text now ends."""
    body = document.Text
    body.insertString(body.End, re.sub("<.*?>", "", marked).replace("\n", "\r"), False)
    return len(text())


def show(_, before, selected, after):
    document.Text.String = ""
    start, end, _ = map(append, (before, selected, after))
    # Not `select`: it leaves an empty selection, which the first Backspace would go to erase.
    cursor = document.CurrentController.ViewCursor
    cursor.gotoStart(False)
    cursor.goRight(start, False)
    if end > start:
        cursor.goRight(end - start, True)


def text():
    return document.Text.String


def is_active():
    return service(context, "awt.Toolkit").ActiveTopWindow is not None


for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps(globals()[name](*arguments)), flush=True)
