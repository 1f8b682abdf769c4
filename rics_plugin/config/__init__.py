"""From a config file to typed, frozen settings."""

from rics_plugin.config.schema import AlwaysKeep, HostSettings, Settings

__all__ = ["AlwaysKeep", "HostSettings", "Settings"]
