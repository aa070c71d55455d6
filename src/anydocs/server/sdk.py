"""Importing no more of the MCP SDK than a server on stdio uses. Whatever is left out still loads on first use."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

# Their __init__ only gathers names, among them the whole client and the high-level server.
_GATHERING_PACKAGES = ("mcp", "mcp.server")


def import_sdk() -> None:
    """It defines hundreds of models, of which a server uses few. Building each on first use saves a fifth."""
    from pydantic import BaseModel, ConfigDict

    for name in _GATHERING_PACKAGES:
        if name not in sys.modules:
            _defer_package(name)
    usual = BaseModel.model_config
    BaseModel.model_config = ConfigDict(defer_build=True)  # which classes inherit as they are defined
    try:
        import_module("mcp.server.lowlevel")
    finally:
        BaseModel.model_config = usual


def _defer_package(name: str) -> None:
    """Its modules can be imported, and its __init__ runs only when a name is asked of the package itself.

    importlib's LazyLoader will not do: importing a module of the package already sets it off.
    """
    spec = find_spec(name)
    assert spec and spec.loader
    loader = spec.loader
    package = sys.modules[name] = module_from_spec(spec)

    def initialize(attribute: str) -> Any:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = initialize
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
