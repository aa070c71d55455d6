# Counts reported in 2026 run from 135 to 323, by what they take in.
# Left out: the whole-corpus manual, pages with no usable Markdown, recipes, and what concerns ChatGPT alone.
id: codex
title: OpenAI Codex
tags: [coding-agent, openai]
aliases: [Codex CLI]
strategy: llms-txt
entry: https://learn.chatgpt.com/docs/llms.txt
base_url: https://learn.chatgpt.com/docs/
rewrite:
  https://developers.openai.com/codex/: https://learn.chatgpt.com/docs/
  https://learn.chatgpt.com/codex/: https://learn.chatgpt.com/docs/
exclude:
  - codex-manual
  - index
  - resources
  - videos
  - guides/*
  - use-cases/*
  - appshots
  - appshots/*
  - artifacts-viewer
  - artifacts-viewer/*
  - dots
  - dots/*
  - get-started-with-work
  - get-started-with-work/*
  - image-generation
  - image-generation/*
  - personalize
  - personalize/*
  - pets
  - pets/*
  - sites
  - sites/*
  - space
  - space/*
  - use-chatgpt
  - use-chatgpt/*
  - visualizations
  - visualizations/*
  - web
  - web/*
expect_pages: [80, 400]
packages: ['@openai/codex', '@openai/codex-sdk']
project_files: [.codex]
