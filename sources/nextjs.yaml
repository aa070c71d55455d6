# 363 pages in August 2025. Older majors are left out.
id: nextjs
title: Next.js
tags: [javascript, web]
optional: true
strategy: llms-txt
entry: https://nextjs.org/docs/llms.txt
base_url: https://nextjs.org/docs/
page_suffix: .md
exclude: ['[0-9][0-9]/*']
expect_pages: [200, 1000]
packages: [next]
