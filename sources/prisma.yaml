# An index of indexes. No count is on record, so the range is wide.
id: prisma
title: Prisma
tags: [javascript, database]
optional: true
strategy: llms-txt
entry: https://www.prisma.io/docs/llms.txt
base_url: https://www.prisma.io/docs/
page_suffix: .md
expect_pages: [100, 2500]
packages: [prisma, '@prisma/client']
