# Version 2, of about 70 pages. A path that it lacks redirects to /v1/, which is outside the base.
id: opencode
title: opencode
tags: [coding-agent]
strategy: llms-txt
entry: https://opencode.ai/docs/llms.txt
base_url: https://opencode.ai/docs/
page_suffix: .md
expect_pages: [30, 200]
packages: [opencode-ai, '@opencode-ai/*']
project_files: [opencode.json, opencode.jsonc, .opencode]
