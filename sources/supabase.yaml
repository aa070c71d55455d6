# No count is on record, so the range is wide.
id: supabase
title: Supabase
tags: [database, hosting]
optional: true
strategy: sitemap
entry: https://supabase.com/sitemap.xml
base_url: https://supabase.com/docs/
page_suffix: .md
expect_pages: [200, 5000]
packages: [supabase, '@supabase/*']
