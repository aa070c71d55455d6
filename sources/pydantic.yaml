# No count is on record, so the range is wide.
id: pydantic
title: Pydantic
tags: [python]
optional: true
strategy: llms-txt
entry: https://pydantic.dev/docs/validation/latest/llms.txt
base_url: https://pydantic.dev/docs/validation/latest/
expect_pages: [30, 400]
packages: [pydantic, pydantic-settings]
