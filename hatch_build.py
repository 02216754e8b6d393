"""Put the course into the wheel, so that an installed `autograder` can grade it."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout. A copy would go stale, and nothing would hide it.
        if version == "standard":
            for folder in ("solutions", "assignments"):
                build_data["force_include"][folder] = f"autograder/_course/{folder}"
