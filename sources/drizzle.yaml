# 172 pages in August 2025.
id: drizzle
title: Drizzle ORM
tags: [javascript, database]
optional: true
strategy: llms-full
entry: https://orm.drizzle.team/llms-full.txt
base_url: https://orm.drizzle.team/docs/
expect_pages: [110, 700]
packages: [drizzle-orm]
