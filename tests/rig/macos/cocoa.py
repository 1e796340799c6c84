"""Objective-C classes, with only the methods that Saykey needs. Most raise off the main thread."""

import queue
import threading
from types import SimpleNamespace

from tests.rig.macos.machine import machine


def require_main_thread(what):
    if threading.current_thread() is not threading.main_thread():
        machine().faults.append(f"{what} was called off the main thread")
        raise RuntimeError(machine().faults[-1])


class NSObject:
    def __init_subclass__(cls, protocols=()):
        cls.protocols = protocols

    @classmethod
    def alloc(cls):
        return cls()

    def init(self):
        return self

    def respondsToSelector_(self, selector):
        return hasattr(self, selector.replace(":", "_"))


class MainThreadOnly(NSObject):
    """`setters` are methods that only keep their argument in `values`."""

    any_thread = setters = ()

    def __init__(self):
        require_main_thread(type(self).__name__)
        self.values = {}

    def __getattribute__(self, name):
        found = super().__getattribute__(name)
        if callable(found) and name not in self.any_thread and not name.startswith("_"):
            require_main_thread(f"{type(self).__name__}.{name}")
        return found

    def __getattr__(self, name):
        if name not in self.setters:
            raise AttributeError(name)
        require_main_thread(name)
        return lambda value: self.values.update({name: value})


class NSApplication(MainThreadOnly):
    setters = ("setActivationPolicy_",)

    @classmethod
    def sharedApplication(cls):
        assert machine().has_session, "AppKit aborts with no window server"
        return cls()

    def run(self):
        self.stopping = False
        while not self.stopping:
            try:
                machine().main_queue.get(timeout=1)()
            except queue.Empty:
                pass
            except Exception as error:
                machine().faults.append(repr(error))

    def stop_(self, sender):
        self.stopping = True

    def postEvent_atStart_(self, event, at_start): ...
    def nextEventMatchingMask_untilDate_inMode_dequeue_(self, mask, date, mode, dequeue): ...


class NSView(MainThreadOnly):
    setters = ("setFrame_", "addSubview_")


class NSImageView(NSView):
    setters = ("setImageScaling_", "setImage_")


class NSTextField(NSView):
    setters = (*NSView.setters, "setStringValue_", "setPreferredMaxLayoutWidth_")

    @classmethod
    def wrappingLabelWithString_(cls, text):
        return cls()

    def fittingSize(self):
        return 300, 16 * len(self.values["setStringValue_"].splitlines())


class NSPanel(MainThreadOnly):
    setters = (
        *("setLevel_", "setIgnoresMouseEvents_", "setHidesOnDeactivate_", "setAnimationBehavior_"),
        *("setCollectionBehavior_", "setHasShadow_", "setOpaque_", "setBackgroundColor_", "setContentView_"),
    )

    def initWithContentRect_styleMask_backing_defer_(self, frame, style, backing, defer):
        self.view = NSView()
        return self

    def contentView(self):
        return self.view

    def setFrame_display_(self, frame, display):
        self.frame = frame

    def orderFrontRegardless(self):
        machine().panel = self

    def orderOut_(self, sender):
        machine().panel = None

    def displayIfNeeded(self): ...


class NSScreen(MainThreadOnly):
    @classmethod
    def screens(cls):
        return [cls()]

    def visibleFrame(self):
        return (0, 60), (1440, 815)

    def backingScaleFactor(self):
        return 2


class NSData(bytes):
    def length(self):
        return len(self)

    @classmethod
    def dataWithBytes_length_(cls, data, length):
        return cls(data[:length])


class NSImage(NSObject):
    def initWithData_(self, data):
        return self


class NSPasteboardItem(NSObject):
    def init(self):
        self.data, self.promises = {}, {}
        return self

    def setData_forType_(self, data, kind):
        self.data[kind] = NSData(data)

    def setString_forType_(self, text, kind):
        self.data[kind] = NSData(text.encode())

    def setDataProvider_forTypes_(self, provider, kinds):
        assert "NSPasteboardItemDataProvider" in provider.protocols
        self.promises = dict.fromkeys(kinds, provider)

    def types(self):
        return [*(self.promises | self.data)]

    def dataForType_(self, kind):
        """A promise is asked for only once, whoever reads."""
        if provider := self.promises.pop(kind, None):
            machine().pasteboard_reader = threading.current_thread()
            provider.pasteboard_item_provideDataForType_(None, self, kind)
            machine().pasteboard_reader = None
        return self.data.get(kind)


class NSPasteboard(MainThreadOnly):
    """Another thread may read it, but it must have only one user at a time."""

    any_thread = ("pasteboardItems",)

    def __getattribute__(self, name):
        if machine().pasteboard_reader not in (None, threading.current_thread()):
            machine().faults.append(f"NSPasteboard.{name} was used while another thread was reading")
        return super().__getattribute__(name)

    @classmethod
    def generalPasteboard(cls):
        return cls()

    def accessBehavior(self):
        return machine().pasteboard_access

    def pasteboardItems(self):
        assert machine().pasteboard_access in (0, 2), "that opened a dialog, or read nothing"
        return list(machine().pasteboard)

    def changeCount(self):
        return machine().changes

    def clearContents(self):
        machine().put_on_pasteboard([])

    def prepareForNewContentsWithOptions_(self, options):
        self.clearContents()

    def writeObjects_(self, items):
        machine().pasteboard += items

    def setString_forType_(self, text, kind):
        self.writeObjects_([item_with({kind: text.encode()})])


def item_with(contents):
    item = NSPasteboardItem().init()
    for kind, data in contents.items():
        item.setData_forType_(data, kind)
    return item


class NSRunningApplication(NSObject):
    def __init__(self, app):
        self._app = app

    @classmethod
    def runningApplicationWithProcessIdentifier_(cls, pid):
        return next((cls(app) for app in machine().apps if app.pid == pid), None)

    def processIdentifier(self):
        return self._app.pid

    def activationPolicy(self):
        return int(self._app.is_accessory)

    def bundleIdentifier(self):
        return self._app.bundle

    def executableURL(self):
        return SimpleNamespace(lastPathComponent=lambda: self._app.bundle.rpartition(".")[2])


class NSDistributedNotificationCenter(NSObject):
    @classmethod
    def defaultCenter(cls):
        return cls()

    def addObserver_selector_name_object_(self, observer, selector, name, sender):
        machine().observers[name] = getattr(observer, selector.replace(":", "_"))

    def addObserver_selector_name_object_suspensionBehavior_(self, observer, selector, name, sender, _):
        self.addObserver_selector_name_object_(observer, selector, name, sender)

    def removeObserver_(self, observer):
        machine().observers.clear()


class NSNotificationCenter(NSDistributedNotificationCenter):
    pass


class NSWorkspace(NSObject):
    notificationCenter = NSDistributedNotificationCenter

    @classmethod
    def sharedWorkspace(cls):
        return cls()

    def frontmostApplication(self):
        return NSRunningApplication(machine().front)


class NSProcessInfo(NSObject):
    @classmethod
    def processInfo(cls):
        return cls()

    def beginActivityWithOptions_reason_(self, options, reason): ...
    def endActivity_(self, activity): ...


class AVCaptureDevice:
    @staticmethod
    def authorizationStatusForMediaType_(kind):
        return machine().microphone

    @staticmethod
    def requestAccessForMediaType_completionHandler_(kind, handler):
        machine().dialogs.append("Microphone")


NSEvent = SimpleNamespace(
    otherEventWithType_location_modifierFlags_timestamp_windowNumber_context_subtype_data1_data2_=lambda *_: 1
)
NSColor = SimpleNamespace(clearColor=lambda: None)
NSDate = SimpleNamespace(distantPast=lambda: None)
CATransaction = SimpleNamespace(flush=lambda: None)
