<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="skewscope" tests="27" failures="1" errors="0" skipped="1" time="TIME">
<testsuite name="skewscope" tests="27" failures="1" errors="0" skipped="1" time="TIME"><properties><property name="deployment" value="demo"/></properties>
  <testcase classname="skewscope.coverage" name="the run is complete"></testcase>
  <testcase classname="skewscope.memory-skew" name="memory-skew 127.0.1.3:7545"><failure message="critical: 127.0.1.3:7545: excess memory 79.5 MiB, ratio to peers 3.5x, size 167 MiB. Causes: 62% hash-tag tenant42, 24% big-key leaderboard:alltime, 14% slot-count.">critical: 127.0.1.3:7545: excess memory 79.5 MiB, ratio to peers 3.5x, size 167 MiB. Causes: 62% hash-tag tenant42, 24% big-key leaderboard:alltime, 14% slot-count. Fix the largest cause first. The report has the advice for each cause.</failure></testcase>
  <testcase classname="skewscope.traffic-skew" name="traffic-skew 127.0.1.3:7545"><system-out>warning: 127.0.1.3:7545: excess commands 1,981/s, ratio to peers 2.5x, commands 5,016/s, throughput 3.2 MiB/s, CPU 3.1%. Causes: 67% hot-key pricing:config, 28% slot-count, 4.4% hash-tag tenant42.</system-out></testcase>
  <testcase classname="skewscope.slot-imbalance" name="slot-imbalance 127.0.1.3:7545"><system-out>warning: 127.0.1.3:7545: 127.0.1.3:7545 owns 7,022 slots, 1.5x its peers' 4,681 slots.</system-out></testcase>
  <testcase classname="skewscope.monitor-memory-growth" name="monitor-memory-growth 127.0.0.1:48702"><system-out>warning: 127.0.0.1:48702 on 127.0.1.1:8116: The MONITOR client 127.0.0.1:48702 has 18.6 MiB in its output buffer on 127.0.1.1:8116, growing by 464 KiB/s; the node reaches maxmemory in 17 min.</system-out></testcase>
  <testcase classname="skewscope.big-key" name="big-key leaderboard:alltime"><system-out>warning: leaderboard:alltime on 127.0.1.3:7545: size 30.9 MiB, elements 280,000.</system-out></testcase>
  <testcase classname="skewscope.hot-key" name="hot-key pricing:config"><system-out>warning: pricing:config on 127.0.1.3:7545: commands 2,287/s, throughput 1.6 MiB/s, reads 2,287/s, writes 0/s, size 712 B.</system-out></testcase>
  <testcase classname="skewscope.hash-tag-concentration" name="hash-tag-concentration tenant42"><system-out>warning: tenant42 on 127.0.1.3:7545: size 75 MiB, keys 85,000, commands 148/s.</system-out></testcase>
  <testcase classname="skewscope.hot-prefix" name="hot-prefix flag:*:state"><system-out>warning: flag:*:state on 127.0.1.2:7747: commands 2,559/s, keys 40.</system-out></testcase>
  <testcase classname="skewscope.key-count-skew" name="key-count-skew 127.0.1.3:7545"><system-out>warning: 127.0.1.3:7545: excess keys 73,557, ratio to peers 3.2x, keys 160,371. Causes: 77% hash-tag tenant42, 23% slot-count.</system-out></testcase>
  <testcase classname="skewscope.monitor-attached" name="monitor-attached 127.0.0.1:48702"><system-out>info: 127.0.0.1:48702 on 127.0.1.1:8116: 127.0.0.1:48702 is running MONITOR on 127.0.1.1:8116, which slows every command there.</system-out></testcase>
  <testcase classname="skewscope.output-buffer-limit" name="output-buffer-limit 127.0.1.1:8116"><system-out>info: 127.0.1.1:8116: Normal clients have no output buffer limit on 127.0.1.1:8116, so a stalled client can fill the node.</system-out></testcase>
  <testcase classname="skewscope.output-buffer-limit" name="output-buffer-limit 127.0.1.2:7747"><system-out>info: 127.0.1.2:7747: Normal clients have no output buffer limit on 127.0.1.2:7747, so a stalled client can fill the node.</system-out></testcase>
  <testcase classname="skewscope.output-buffer-limit" name="output-buffer-limit 127.0.1.3:7545"><system-out>info: 127.0.1.3:7545: Normal clients have no output buffer limit on 127.0.1.3:7545, so a stalled client can fill the node.</system-out></testcase>
  <testcase classname="skewscope.cluster-health" name="cluster-health"><system-out>passed: Every slot is served, no node has failed, and all slot maps agree.</system-out></testcase>
  <testcase classname="skewscope.rejected-requests" name="rejected-requests"><system-out>passed: No node rejected writes or connections.</system-out></testcase>
  <testcase classname="skewscope.memory-pressure" name="memory-pressure"><system-out>passed: No primary rejects writes, or is nearly full of data that it cannot evict.</system-out></testcase>
  <testcase classname="skewscope.replication-health" name="replication-health"><system-out>passed: Every replica is connected, and within lag and lag-size.</system-out></testcase>
  <testcase classname="skewscope.cluster-redirects" name="cluster-redirects"><system-out>passed: No node's redirects exceed both share and rate.</system-out></testcase>
  <testcase classname="skewscope.replica-read-skew" name="replica-read-skew"><skipped message="not-applicable: No shard has two replicas."></skipped></testcase>
  <testcase classname="skewscope.output-buffer-backlog" name="output-buffer-backlog"><system-out>passed: No output buffer exceeds size.</system-out></testcase>
  <testcase classname="skewscope.dangerous-command" name="dangerous-command"><system-out>passed: No KEYS, O(N) read or DEL of a big collection, or expensive command was observed.</system-out></testcase>
  <testcase classname="skewscope.connection-churn" name="connection-churn"><system-out>passed: No node exceeds both rate and share.</system-out></testcase>
  <testcase classname="skewscope.memory-fragmentation" name="memory-fragmentation"><system-out>passed: No node's fragmentation exceeds both excess and floor.</system-out></testcase>
  <testcase classname="skewscope.stray-keys" name="stray-keys"><system-out>passed: Every key is on the node that owns it.</system-out></testcase>
  <testcase classname="skewscope.config-drift" name="config-drift"><system-out>passed: The primaries agree in version and in the compared settings.</system-out></testcase>
  <testcase classname="skewscope.replica-placement" name="replica-placement"><system-out>passed: Every shard has a replica at another address. Addresses may share a physical host.</system-out></testcase>
</testsuite></testsuites>
