# REDISCLI_AUTH is a masked CI/CD variable.
# /private is a volume of the runner: the baseline and the full report hold key names.
# --format markdown masks secrets in the job's log.
skewscope:
  image: registry.example.com/skewscope:0.2.0
  resource_group: skewscope
  timeout: 35m
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - >-
      skewscope audit redis://10.0.0.1:6379 --user skewscope --max-duration 30m
      --name prod --policy redis/policy.yaml --baseline /private/baseline.json -o /private/report
      --junit junit.xml --markdown summary.md --format markdown
  artifacts:
    when: always
    paths: [summary.md]
    reports:
      junit: junit.xml
