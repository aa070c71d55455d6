# 175 entries in September 2026, with the product help that is left out here.
id: xai
title: xAI
tags: [model-api]
aliases: [Grok, SpaceXAI]
strategy: llms-txt
entry: https://docs.x.ai/llms.txt
base_url: https://docs.x.ai/
exclude: [grok/*, grok-bot/*, console/*]
expect_pages: [80, 350]
packages: [xai-sdk, '@ai-sdk/xai']
