import os
import signal

from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A shell's background job ignores Ctrl+C, and so would every program that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
