<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="skewscope" tests="25" failures="0" errors="0" skipped="21" time="TIME">
<testsuite name="skewscope" tests="25" failures="0" errors="0" skipped="21" time="TIME"><properties><property name="deployment" value="RESOURCES/monitor.log"/></properties>
  <testcase classname="skewscope.coverage" name="the run is complete"></testcase>
  <testcase classname="skewscope.dangerous-command" name="dangerous-command KEYS"><system-out>warning: KEYS on capture: commands 102/s.</system-out></testcase>
  <testcase classname="skewscope.hot-key" name="hot-key banner:home"><system-out>warning: banner:home on capture: commands 15,280/s, throughput 0 B/s, reads 15,280/s, writes 0/s.</system-out></testcase>
  <testcase classname="skewscope.cluster-health" name="cluster-health"><skipped message="not-applicable: This is not a Redis Cluster."></skipped></testcase>
  <testcase classname="skewscope.rejected-requests" name="rejected-requests"><skipped message="no-evidence: Not evaluated on capture: its traffic was not observed."></skipped></testcase>
  <testcase classname="skewscope.memory-skew" name="memory-skew"><skipped message="not-applicable: There is only one shard."></skipped></testcase>
  <testcase classname="skewscope.memory-pressure" name="memory-pressure"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no INFO."></skipped></testcase>
  <testcase classname="skewscope.replication-health" name="replication-health"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no INFO."></skipped></testcase>
  <testcase classname="skewscope.cluster-redirects" name="cluster-redirects"><skipped message="not-applicable: This is not a Redis Cluster."></skipped></testcase>
  <testcase classname="skewscope.traffic-skew" name="traffic-skew"><skipped message="not-applicable: There is only one shard."></skipped></testcase>
  <testcase classname="skewscope.replica-read-skew" name="replica-read-skew"><skipped message="not-applicable: No shard has two replicas."></skipped></testcase>
  <testcase classname="skewscope.slot-imbalance" name="slot-imbalance"><skipped message="not-applicable: Only Redis Cluster has slots."></skipped></testcase>
  <testcase classname="skewscope.monitor-memory-growth" name="monitor-memory-growth"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no CLIENT LIST."></skipped></testcase>
  <testcase classname="skewscope.output-buffer-backlog" name="output-buffer-backlog"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no CLIENT LIST."></skipped></testcase>
  <testcase classname="skewscope.big-key" name="big-key"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no complete scan."></skipped></testcase>
  <testcase classname="skewscope.hash-tag-concentration" name="hash-tag-concentration"><skipped message="not-applicable: There is only one shard."></skipped></testcase>
  <testcase classname="skewscope.hot-prefix" name="hot-prefix"><system-out>passed: No pattern exceeds concentration or shard-ratio.</system-out></testcase>
  <testcase classname="skewscope.key-count-skew" name="key-count-skew"><skipped message="not-applicable: There is only one shard."></skipped></testcase>
  <testcase classname="skewscope.connection-churn" name="connection-churn"><skipped message="no-evidence: Not evaluated on capture: its traffic was not observed."></skipped></testcase>
  <testcase classname="skewscope.memory-fragmentation" name="memory-fragmentation"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no INFO."></skipped></testcase>
  <testcase classname="skewscope.monitor-attached" name="monitor-attached"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no CLIENT LIST."></skipped></testcase>
  <testcase classname="skewscope.stray-keys" name="stray-keys"><skipped message="not-applicable: There is only one shard."></skipped></testcase>
  <testcase classname="skewscope.config-drift" name="config-drift"><skipped message="not-applicable: There is only one shard."></skipped></testcase>
  <testcase classname="skewscope.replica-placement" name="replica-placement"><skipped message="not-applicable: There is only one shard."></skipped></testcase>
  <testcase classname="skewscope.output-buffer-limit" name="output-buffer-limit"><skipped message="no-evidence: Not evaluated on capture: the snapshot has no CONFIG GET."></skipped></testcase>
</testsuite></testsuites>
