# The index is about 90 kB. No count is on record, so the range is wide.
id: stripe
title: Stripe
tags: [payments]
optional: true
strategy: llms-txt
entry: https://docs.stripe.com/llms.txt
base_url: https://docs.stripe.com/
expect_pages: [200, 1500]
packages: [stripe, '@stripe/*']
