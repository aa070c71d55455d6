# No count is on record, so the range is wide.
id: expo
title: Expo
tags: [javascript, mobile]
optional: true
strategy: llms-txt
entry: https://docs.expo.dev/llms.txt
base_url: https://docs.expo.dev/
expect_pages: [150, 2500]
packages: [expo]
