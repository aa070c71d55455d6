# No count is on record, so the range is wide.
id: ai-sdk
title: AI SDK
tags: [javascript, agent-framework]
optional: true
strategy: llms-txt
entry: https://ai-sdk.dev/sitemap.md
base_url: https://ai-sdk.dev/docs/
page_suffix: .md
expect_pages: [80, 900]
packages: [ai, '@ai-sdk/*']
