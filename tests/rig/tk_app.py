"""A Tk text field that keeps a file equal to its content. Arguments: title, file."""

import sys
import tkinter
from pathlib import Path

title, output = sys.argv[1], Path(sys.argv[2])
root = tkinter.Tk()
root.title(title)
field = tkinter.Text(root, width=60, height=8)
field.pack()
field.focus_set()


def save(_event):
    if field.edit_modified():
        field.edit_modified(False)
        draft = output.with_suffix(".draft")
        draft.write_text(field.get("1.0", "end-1c"), encoding="utf-8")
        draft.replace(output)


field.bind("<<Modified>>", save)
root.mainloop()
