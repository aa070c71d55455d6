# About 336 pages.
id: bun
title: Bun
tags: [javascript]
optional: true
strategy: llms-txt
entry: https://bun.com/docs/llms.txt
base_url: https://bun.com/docs/
slug_style: collapse
expect_pages: [200, 700]
packages: ['@types/bun', bun-types]
project_files: [bun.lock, bun.lockb, bunfig.toml]
