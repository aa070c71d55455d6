# Despite its name, the file only lists pages: 1,980 in November 2026.
id: docker
title: Docker
tags: [containers]
optional: true
strategy: llms-txt
entry: https://docs.docker.com/llms-full.txt
base_url: https://docs.docker.com/
expect_pages: [1200, 4000]
project_files: [Dockerfile, compose.yaml, docker-compose.yml]
