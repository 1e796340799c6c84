"""A new document in LibreOffice Writer, driven through UNO. Argument: title."""

import json
import re
import select
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.connection import NoConnectException

SWITCHED_OFF = {
    "/org.openoffice.Office.Common/Misc": "ShowTipOfTheDay",
    # Its own capitals would hide Saykey's.
    "/org.openoffice.Office.Writer/AutoFunction/Format/ByInput": "Enable",
}

title = sys.argv[1]
pipe = f"pipe,name={title}-{Path.home().parent.name};urp;"


def start():
    """It opens the document by itself. Asked through UNO while it starts, it deadlocks now and then."""
    profile = Path.home() / title
    (profile / "user").mkdir(parents=True)
    items = "".join(
        f'<item oor:path="{path}"><prop oor:name="{name}"><value>false</value></prop></item>'
        for path, name in SWITCHED_OFF.items()
    )
    (profile / "user/registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    (file := profile / f"{title}.odt").touch()
    options = (f"-env:UserInstallation={profile.as_uri()}", "--norestore", "--nologo", f"--accept={pipe}")
    return subprocess.Popen(("soffice", *options, file), stdin=subprocess.DEVNULL, stdout=sys.stderr)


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


office = start()
# The first request comes once the window is there.
select.select([sys.stdin], [], [])
context = connect()
document = service(context, "frame.Desktop").Components.createEnumeration().nextElement()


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
