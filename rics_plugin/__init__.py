"""Reinforced Image Collection Sampling: tags the photos worth keeping."""

__version__ = "0.6.0"
DAEMON_LOG_FORMAT = ("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
