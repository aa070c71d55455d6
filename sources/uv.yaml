# 55 pages in August 2026.
id: uv
title: uv
tags: [python]
optional: true
strategy: llms-txt
entry: https://docs.astral.sh/uv/llms.txt
base_url: https://docs.astral.sh/uv/
slug_style: mkdocs
expect_pages: [40, 160]
packages: [uv]
project_files: [uv.lock, uv.toml]
