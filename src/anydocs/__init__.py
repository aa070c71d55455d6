"""Fast, local search over other tools' documentation, for coding agents."""

import os
from typing import TYPE_CHECKING

# onnxruntime reports to its maker and keeps a device id, unless this is set before it loads (see its Privacy.md).
# Every process of ours, and every program that uses the package, comes through here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = ["AnydocsError", "Docs", "Ref"]

if TYPE_CHECKING:
    from anydocs.api.docs import Docs
    from anydocs.catalog.ref import Ref
    from anydocs.errors import AnydocsError
else:
    _MODULES = {"AnydocsError": "errors", "Docs": "api.docs", "Ref": "catalog.ref"}

    def __getattr__(name):
        """Each name is imported on first use, so that importing the package costs nothing."""
        from importlib import import_module

        if name not in _MODULES:
            raise AttributeError(f"module 'anydocs' has no attribute {name!r}")
        return getattr(import_module(f"anydocs.{_MODULES[name]}"), name)
