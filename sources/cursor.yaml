# Neither list is complete: 124 and 174 pages in August 2026, 279 together in November.
id: cursor
title: Cursor
tags: [coding-agent]
strategy: llms-txt
entry: ['https://cursor.com/llms.txt', 'https://cursor.com/docs/sitemap.xml']
base_url: https://cursor.com/docs/
page_suffix: .md
exclude: ['*/page.mdx']
slug_style: cursor
expect_pages: [100, 450]
project_files: [.cursor, .cursorrules]
