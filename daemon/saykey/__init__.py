"""Hold a key, speak, and the words are typed."""

# The name of the launcher entry, which desktop portals check against the id that they are given.
APP_ID = "io.github.saykey.Saykey"
