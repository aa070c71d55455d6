# 211 entries in September 2026.
id: gemini-api
title: Gemini API
tags: [model-api]
optional: true
strategy: llms-txt
entry: https://ai.google.dev/gemini-api/docs/llms.txt
base_url: https://ai.google.dev/gemini-api/docs/
page_suffix: .md.txt
expect_pages: [130, 450]
packages: [google-genai, '@google/genai']
