# 238 pages in August 2026.
id: openai-reference
title: OpenAI API reference
tags: [model-api, openai]
optional: true
strategy: llms-txt
entry: https://developers.openai.com/api/reference/llms.txt
base_url: https://developers.openai.com/api/reference/
expect_pages: [150, 600]
