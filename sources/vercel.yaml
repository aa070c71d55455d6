# 640 pages in August 2025.
id: vercel
title: Vercel
tags: [hosting]
optional: true
strategy: llms-full
entry: https://vercel.com/docs/llms-full.txt
base_url: https://vercel.com/docs/
expect_pages: [400, 3000]
packages: [vercel, '@vercel/*']
project_files: [vercel.json]
