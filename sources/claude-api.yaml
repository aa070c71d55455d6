# 637 entries in September 2026.
id: claude-api
title: Claude API
tags: [model-api, anthropic]
aliases: [Anthropic API]
optional: true
strategy: llms-txt
entry: https://platform.claude.com/llms.txt
base_url: https://platform.claude.com/docs/en/
expect_pages: [400, 1400]
packages: [anthropic, '@anthropic-ai/sdk']
