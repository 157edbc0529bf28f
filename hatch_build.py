"""Ships config.py and migrations/ inside the package, so a wheel adds no top-level names."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads both from the checkout.
        if version != "editable":
            build_data["force_include"]["config.py"] = "facemash/_bundled/config.py"
            build_data["force_include"]["migrations"] = "facemash/_bundled/migrations"
