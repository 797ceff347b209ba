from hypothesis import settings

# The same examples on every run and every machine, however slow.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
