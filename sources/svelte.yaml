# About 165 pages in October 2025. The export has no URLs, so pages are cited by name.
id: svelte
title: Svelte
tags: [javascript, web]
aliases: [SvelteKit]
optional: true
strategy: llms-full
entry: https://svelte.dev/llms-full.txt
base_url: https://svelte.dev/docs/
expect_pages: [100, 400]
packages: [svelte, '@sveltejs/kit']
