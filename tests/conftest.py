import os
import sysconfig

from hypothesis import settings

# As in an activated environment: nbgrader looks for the program `alembic`.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, report_multiple_bugs=False
)
settings.load_profile("seeded")
