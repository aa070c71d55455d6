# 228 pages in November 2026. The weekly digests repeat the changelog.
id: claude-code
title: Claude Code
tags: [coding-agent, anthropic]
strategy: llms-txt
entry: https://code.claude.com/docs/llms.txt
base_url: https://code.claude.com/docs/en/
slug_style: collapse
exclude: [whats-new/*]
expect_pages: [150, 400]
packages: [claude-agent-sdk, '@anthropic-ai/claude-agent-sdk', '@anthropic-ai/claude-code']
project_files: [.claude, CLAUDE.md, .mcp.json]
