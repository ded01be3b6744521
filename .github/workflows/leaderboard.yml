name: Leaderboard

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/cache@v4
        with:
          path: ~/.cache/alignarena
          key: datasets-${{ hashFiles('datasets/alignarena_datasets/catalogue.toml') }}
      - run: pip install --constraint constraints.txt .
      - run: alignarena leaderboard verify leaderboard --suite standard
      - name: Check that leaderboard/README.md is up to date
        run: |
          alignarena leaderboard export leaderboard --out leaderboard/README.md
          git diff --exit-code leaderboard
      - run: alignarena leaderboard build leaderboard --out site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  deploy:
    if: github.event_name == 'push'
    needs: verify
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
