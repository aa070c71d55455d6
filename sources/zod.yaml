# 14 pages in August 2025. The export has no URLs, so pages are cited by name.
id: zod
title: Zod
tags: [javascript]
optional: true
strategy: llms-full
entry: https://zod.dev/llms-full.txt
base_url: https://zod.dev/
expect_pages: [8, 60]
packages: [zod]
