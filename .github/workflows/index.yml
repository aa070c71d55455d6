name: index

on:
  schedule:
    - cron: "23 4 * * *"
  push:
    branches: [main]
  workflow_dispatch:

concurrency: index

permissions:
  contents: read

env:
  PREVIOUS: ${{ github.server_url }}/${{ github.repository }}/releases/latest/download/
  UV_PYTHON: ">=3.11,<3.14" # the newest Python has no wheel of onnxruntime
  ANYDOCS_GITHUB_TOKEN: ${{ github.token }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      ids: ${{ steps.plan.outputs.ids }}
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v10.0.1
      - id: plan
        run: uv run --no-dev scripts/publish.py plan >> "$GITHUB_OUTPUT"

  build:
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        id: ${{ fromJSON(needs.plan.outputs.ids) }}
    env:
      ID: ${{ matrix.id }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v10.0.1
      - run: uv run --no-dev --extra s3 scripts/publish.py part "$ID" --parts parts --previous "$PREVIOUS"
        env:
          GH_TOKEN: ${{ github.token }} # to ask whether the repository is private
      - uses: actions/upload-artifact@v6
        with:
          name: part-${{ matrix.id }}
          # The wildcard keeps each source's own folder in the artifact.
          path: |
            parts/*/manifest.json
            parts/*/*.db.zst
            parts/*/*.history.zst
          retention-days: 1
      - name: Verify anchors
        continue-on-error: true
        timeout-minutes: 30
        run: uv run --no-dev scripts/verify_anchors.py --index "parts/$ID" --sources sources

  # Runs even when a build has failed; that job has already turned the run red.
  release:
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v10.0.1
      - uses: actions/download-artifact@v7
        with:
          pattern: part-*
          merge-multiple: true
          path: parts
      - run: uv run --no-dev scripts/publish.py release --parts parts --previous "$PREVIOUS" --out release
        env:
          GH_TOKEN: ${{ github.token }}
      - if: ${{ !cancelled() && github.event_name == 'schedule' }}
        run: uv run --no-dev scripts/publish.py keep-alive
