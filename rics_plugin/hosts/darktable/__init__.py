"""darktable."""

from rics_plugin.hosts.base import Host


class Darktable(Host):
    after_clean = "In darktable, import the folders again, or delete the tags rics-keep and rics-archive there."
