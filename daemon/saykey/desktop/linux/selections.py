"""The limits on saving a selection and pasting through it, which X11 and Wayland share."""

# How long an application gets to read a paste, and then to read it again, as browsers do several times.
FETCH_S, REREAD_S = 3.0, 0.6
# After a paste that was not read, a dictation sends that window no other for this long.
# Two chords that wait for one program would both paste the second text.
STUCK_S = 30.0
STILL_NOT_TAKEN = "The window has not taken the last paste. Once it responds, start a new dictation."
# A format that tells clipboard managers to skip what is offered.
MANAGER_HINT = "x-kde-passwordManagerHint"
MAX_BYTES = 16 * 1024 * 1024
# Targets that are commands, or that name things which live only as long as their owner keeps them.
NOT_DATA = (
    *("TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY"),
    *("PIXMAP", "BITMAP", "DRAWABLE", "COLORMAP"),
)
