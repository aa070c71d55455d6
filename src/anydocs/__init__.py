"""Fast, local search over other tools' documentation, for coding agents."""

import os

# onnxruntime reports to its maker and keeps a device id, unless this is set before it loads (see its Privacy.md).
# Every process of ours, and every program that uses the package, comes through here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
