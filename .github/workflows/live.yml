# The engine contract suite on the official images.
name: live

on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"
  pull_request:
    paths: ["src/engines/**", "src/cluster/**", "test/engines/contract*", ".github/workflows/live.yml"]

permissions:
  contents: read

jobs:
  contract:
    name: ${{ matrix.engine }} on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04]
        engine:
          - starrocks@3.3
          - starrocks@3.4
          - starrocks@3.5
          - starrocks@4.0
          - starrocks@4.1
          - doris@2.1
          - doris@3.0
          - doris@3.1
          - doris@4.0
          - doris@4.1
          - spark
        include:
          - { runner: ubuntu-24.04-arm, engine: starrocks }
          - { runner: ubuntu-24.04-arm, engine: doris }
    steps:
      - name: Make room for the images
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: "20.19"
          cache: npm
      - run: npm ci
      - run: npm run test:live
        env:
          LAYOUTBENCH_LIVE_ENGINES: ${{ matrix.engine }}
