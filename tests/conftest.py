from hypothesis import settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, report_multiple_bugs=False
)
settings.load_profile("seeded")
