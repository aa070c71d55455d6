# 238 pages in November 2026.
id: openai-api
title: OpenAI API
tags: [model-api, openai]
optional: true
strategy: llms-txt
entry: https://developers.openai.com/api/docs/llms.txt
base_url: https://developers.openai.com/api/docs/
expect_pages: [150, 500]
packages: [openai]
