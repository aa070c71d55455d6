# No count is on record, so the range is wide.
id: cloudflare-workers
title: Cloudflare Workers
tags: [hosting, javascript]
optional: true
strategy: llms-txt
entry: https://developers.cloudflare.com/workers/llms.txt
base_url: https://developers.cloudflare.com/workers/
expect_pages: [100, 1200]
packages: [wrangler]
project_files: [wrangler.toml, wrangler.json, wrangler.jsonc]
