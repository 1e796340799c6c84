"""A copy of the source, and a desktop that belongs to someone who is not root."""

import os
import shutil
import subprocess

from tests.rig.desktop import Desktop
from tests.rig.speech import REPOSITORY

# What the first words of audio/sample.wav are heard as.
SAMPLE_WORDS = "the meeting has moved"
NOBODY = 65534
_NETWORK = (
    "HF_HUB_",
    "HF_ENDPOINT",
    "SSL_CERT_",
    "REQUESTS_CA_",
    "PIP_CERT",
    "PIP_INDEX",
    "UV_DEFAULT_INDEX",
)


def copy_source(target):
    """The files that a clone would have, as they are in the working tree."""
    command = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=True).stdout
    for name in names.split("\0"):
        if (REPOSITORY / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, target / name)
    return target


class OrdinaryDesktop(Desktop):
    """Its home is empty and has a space in its name. It has only the system's programs, and the network."""

    def __init__(self):
        super().__init__()
        self.home = self.home.rename(self.root / "new user")
        self.env |= {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}
        self.env |= {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_NETWORK) or name.lower().endswith("_proxy")
        }
        self._as_user = {"cwd": self.home}
        if os.geteuid() == 0:
            self._as_user |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for folder in (self.root, self.home, self.runtime):
                os.chown(folder, NOBODY, NOBODY)

    def spawn(self, *command, **options):
        return super().spawn(*command, **self._as_user | options)

    def run(self, *command, **options):
        return super().run(*command, **self._as_user | options)
