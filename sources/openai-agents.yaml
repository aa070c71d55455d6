# Both files are lists of HTML pages: 38 and 87 links in August 2026. The sitemap is broken.
id: openai-agents
title: OpenAI Agents SDK
tags: [agent-framework, openai, python]
optional: true
strategy: llms-txt
entry:
  - https://openai.github.io/openai-agents-python/llms.txt
  - https://openai.github.io/openai-agents-python/llms-full.txt
base_url: https://openai.github.io/openai-agents-python/
exclude: [ja, ja/*, ko, ko/*, zh, zh/*]
slug_style: mkdocs
expect_pages: [30, 250]
packages: [openai-agents]
