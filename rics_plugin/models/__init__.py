"""Models that turn pixels into vectors, and vectors into interests."""

import os

# Both libraries report usage to their makers unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
