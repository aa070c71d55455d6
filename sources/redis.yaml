# The index is 47 kB, so it probably lists only some of the site's 2,500 pages.
id: redis
title: Redis
tags: [database]
optional: true
strategy: llms-txt
entry: https://redis.io/llms.txt
base_url: https://redis.io/docs/latest/
expect_pages: [80, 4000]
packages: [redis, ioredis]
