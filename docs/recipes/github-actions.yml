# .github/workflows/skewscope.yml
name: skewscope
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: skewscope
jobs:
  audit:
    runs-on: self-hosted # One that can reach the servers.
    container:
      image: registry.example.com/skewscope:0.2.0
      # The baseline and the full report hold key names, so they stay on the runner.
      volumes: ["/var/lib/skewscope:/private"]
    timeout-minutes: 35
    steps:
      - uses: actions/checkout@v7
      - name: Audit
        env:
          REDISCLI_AUTH: ${{ secrets.REDIS_PASSWORD }}
        run: >-
          skewscope audit redis://10.0.0.1:6379 --user skewscope --max-duration 30m
          --name prod --policy redis/policy.yaml --baseline /private/baseline.json -o /private/report
          --junit junit.xml --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: skewscope
          path: junit.xml
