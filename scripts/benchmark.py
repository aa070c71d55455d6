"""Time the builder and each tool, on one small source, on some sites, and on several times as much. Unix only.

\b
Examples, with the sites of SOURCES being served:
  python scripts/benchmark.py build SOURCES /tmp/bench --small uv
  python scripts/benchmark.py tools /tmp/bench eval/questions/*.jsonl
  python scripts/benchmark.py load /tmp/bench eval/questions/*.jsonl
  python scripts/benchmark.py dependencies PROJECT flask "url_for external"
  python scripts/benchmark.py changes pypi:sqlalchemy 1.4.54 2.0.36
"""

import click
from benchmark_builder import build
from benchmark_changes import changes
from benchmark_dependencies import dependencies
from benchmark_load import load
from benchmark_tools import tools

main = click.Group(commands=[build, tools, load, dependencies, changes], help=__doc__)

if __name__ == "__main__":
    main()
