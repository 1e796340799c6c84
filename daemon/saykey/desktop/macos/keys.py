"""The keyboard: which key has a name, and which modifiers are down."""

import Quartz
from pynput._util.darwin import keycode_context, keycode_to_string

from saykey.desktop.hooked_keys import Codes
from saykey.desktop.macos import key_codes, main_thread


class MacKeys:
    modifiers = key_codes.MODIFIER_CODES

    def codes(self, name: str) -> Codes:
        if name in key_codes.NAMED or len(name) != 1:
            return key_codes.NAMED.get(name, frozenset())
        # Asking for the layout on any other thread ends the process.
        code = main_thread.call(lambda: _look_up(name))
        return frozenset() if code is None else frozenset({code})

    def held(self) -> Codes:
        flags = Quartz.CGEventSourceFlagsState(Quartz.kCGEventSourceStateHIDSystemState)
        return key_codes.modifiers_in(flags)


def _look_up(character: str) -> int | None:
    with keycode_context() as layout:
        for code in range(128):
            if code not in key_codes.NUMBER_PAD and keycode_to_string(layout, code) == character:
                return code
    return key_codes.US_KEYS.get(character)
