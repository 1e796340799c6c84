"""Loading and saving the settings, with the models' names that `settings` does not know. Light to import."""

from functools import partial

from saykey.models.names import parse_model
from saykey.settings import loading, saving

load_settings = partial(loading.load_settings, parse_model=parse_model)
save_setting = partial(saving.save_setting, parse_model=parse_model)
