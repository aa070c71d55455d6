# No count is on record, so the range is wide.
id: react
title: React
tags: [javascript, web]
optional: true
strategy: llms-txt
entry: https://react.dev/llms.txt
base_url: https://react.dev/
expect_pages: [80, 500]
packages: [react]
