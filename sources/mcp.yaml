# 373 pages in August 2026, over six versions; search answers from the newest released one.
id: mcp
title: Model Context Protocol
tags: [protocol]
optional: true
strategy: llms-txt
entry: https://modelcontextprotocol.io/llms.txt
base_url: https://modelcontextprotocol.io/
slug_style: collapse
expect_pages: [100, 700]
packages: [mcp, fastmcp, '@modelcontextprotocol/*']
