# No count is on record, so the range is wide.
id: ruff
title: Ruff
tags: [python]
optional: true
strategy: llms-txt
entry: https://docs.astral.sh/ruff/llms.txt
base_url: https://docs.astral.sh/ruff/
expect_pages: [8, 1500]
packages: [ruff]
project_files: [ruff.toml, .ruff.toml]
