# 109 HTML pages in July 2026.
id: shadcn
title: shadcn/ui
tags: [javascript, web]
optional: true
strategy: llms-txt
entry: https://ui.shadcn.com/llms.txt
base_url: https://ui.shadcn.com/docs/
expect_pages: [70, 250]
packages: [shadcn]
project_files: [components.json]
