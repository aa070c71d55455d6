# About 80 pages in August 2025. The export has no URLs, so pages are cited by name.
id: hono
title: Hono
tags: [javascript, web]
optional: true
strategy: llms-full
entry: https://hono.dev/llms-full.txt
base_url: https://hono.dev/
expect_pages: [50, 250]
packages: [hono]
