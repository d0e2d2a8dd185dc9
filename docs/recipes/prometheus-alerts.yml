groups:
  - name: skewscope
    rules:
      - alert: SkewscopeGateNotPassing
        expr: skewscope_verdict{verdict!="pass"} == 1
        annotations:
          summary: "The last audit of {{ $labels.deployment }} ended as {{ $labels.verdict }}."
      - alert: SkewscopeNotRunning
        expr: time() - skewscope_last_run_timestamp_seconds > 26 * 3600
        annotations:
          summary: "The nightly audit of {{ $labels.deployment }} has missed a run."
      - alert: RedisNodeFillsWithinAWeek
        expr: skewscope_node_time_to_max_memory_seconds < 7 * 86400
        annotations:
          summary: "{{ $labels.node }} reaches maxmemory in {{ $value | humanizeDuration }}."
