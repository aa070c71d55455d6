# No count is on record, so the range is wide.
id: vite
title: Vite
tags: [javascript, web]
optional: true
strategy: llms-full
entry: https://vite.dev/llms-full.txt
base_url: https://vite.dev/
slug_style: vitepress
expect_pages: [20, 200]
packages: [vite]
