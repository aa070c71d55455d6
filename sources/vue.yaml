# No count is on record, so the range is wide.
id: vue
title: Vue
tags: [javascript, web]
aliases: [Vue.js]
optional: true
strategy: llms-full
entry: https://vuejs.org/llms-full.txt
base_url: https://vuejs.org/
slug_style: vitepress
expect_pages: [40, 300]
packages: [vue]
