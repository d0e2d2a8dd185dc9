## A skewscope policy that holds the defaults. Use it with --policy FILE.
## Keep what you change and delete the rest. To use an example, take the "# " off its lines.
## Sizes: 10MB (powers of 1,000) or 10 MiB (of 1,024). Shares: 15%. Durations: 30s, 5m, 2h.

## The lowest severity that fails the gate: warning, critical or never. --fail-on overrides it.
fail-on: critical

## Besides its thresholds, each rule takes "enabled: false", and "severity: info, warning or
## critical" for all its findings. A rule about keys, tags or patterns also takes overrides:
##
##   big-key:
##     overrides:
##       - keys: "export:*"
##         string-size: 20MB
##       - keys: "archive:*"
##         enabled: false
rules:
  ## A node has slots half migrated, has failed, or disagrees with the others about who owns
  ## the slots. It is critical where nobody serves some slots, since commands on their keys
  ## fail.
  cluster-health:
    enabled: true

  ## A primary's used_memory is above the others' by more than chance explains, so it reaches
  ## its limit while they have room. The finding splits the excess into causes. In a full cache
  ## every node sits at maxmemory, and their evictions are compared instead.
  memory-skew:
    enabled: true
    ## How far a primary may be above the others: the lower of their median and mean. Even
    ## hashing stays well inside a fifth.
    excess: 20%
    ## A smaller lead over the others is not worth a fix.
    floor: 8 MiB
    ## At this many times the others, and ten times the floor, one node limits the whole
    ## deployment.
    critical-ratio: 2
    ## A skewed node at this share of maxmemory is about to evict keys or refuse writes.
    critical-fullness: 90%
    ## How far above the others a full node's evictions may be. They vary more than memory.
    eviction-excess: 50%
    ## The least lead in evictions a second that counts.
    eviction-floor: 10

  ## A shard's commands, network bytes or main-thread time are above the others' by more than
  ## chance and bursts explain, so it saturates first. Reads on replicas count toward their
  ## shard. The finding splits the excess into causes.
  traffic-skew:
    enabled: true
    ## How far a primary may be above the others: the lower of their median and mean. Even
    ## hashing stays well inside a fifth.
    excess: 20%
    ## The least lead in commands a second that counts.
    ops-floor: 100
    ## The least lead in network bytes that counts.
    bytes-floor: 1 MB/s
    ## The least lead in main-thread time that counts, of one core.
    cpu-floor: 10%
    ## At this many times the others, and ten times the floor, one node limits the whole
    ## deployment.
    critical-ratio: 2

  ## A primary owns more hash slots than the others. Keys and traffic follow slots, so it fills
  ## first; where its memory is even all the same, and not by eviction, this is only info. A
  ## primary with under half an even share warns, as an unfinished scale-out, and is left out
  ## when the others are compared. That too is only info where its few slots hold or serve as
  ## much as the others' do, as after a plan.
  slot-imbalance:
    enabled: true
    ## How far a primary may be above the others: the lower of their median and mean. Even
    ## hashing stays well inside a fifth.
    excess: 20%

  ## A MONITOR client's output buffer is large, or growing steadily. It holds a copy of every
  ## command, has no limit by default and counts toward maxmemory, so it ends by evicting the
  ## node's keys or failing its writes. The finding gives the time until then.
  monitor-memory-growth:
    enabled: true
    ## A client that keeps up has next to nothing queued.
    size: 10 MiB
    ## Steady growth that warns at any size. This much reaches 10 MiB within an hour.
    growth: 3 KB/s
    ## A buffer this large, or 15 minutes from filling the node, is critical.
    critical-size: 100 MiB

  ## A client, subscriber or replica leaves replies unread, and the node holds them in memory.
  ## Bytes that a reply only shares with a stored value do not count. A node whose memory peak
  ## or RSS is far above today's memory gets an info finding, since a buffer that came and went
  ## leaves those traces.
  output-buffer-backlog:
    enabled: true
    ## A client that keeps up has next to nothing queued.
    size: 10 MiB
    ## A buffer this large, or 15 minutes from filling the node, is critical.
    critical-size: 100 MiB
    ## A peak or an RSS at this many times today's memory shows a past spike.
    spike-ratio: 2
    ## The smallest spike worth telling. An empty server's RSS is a few times its memory.
    spike-floor: 32 MiB

  ## One key is so large that it unbalances its node, and blocks it whenever it is read whole,
  ## deleted or migrated. A sample never passes this rule. Without a full scan, INFO keysizes
  ## and the keys seen in traffic still show some.
  big-key:
    enabled: true
    ## A string is sent whole, and one this large holds up other replies.
    string-size: 1 MiB
    ## A collection this large blocks its node when it is read whole or moved.
    collection-size: 10 MiB
    ## With this many elements, a whole read or a DEL shows in every client's latency.
    elements: 50000
    ## One read of a key this large can fill a node's headroom.
    critical-size: 100 MiB
    ## With this many, a whole read or a DEL can make other clients time out.
    critical-elements: 1000000

  ## One key takes much of its shard's commands, or of its network bytes: 50 reads a second of
  ## a 5 MB value are hot too. A key lives on one shard, so adding nodes does not help. Without
  ## MONITOR, OBJECT FREQ under an LFU policy and CLUSTER SLOT-STATS still find some.
  hot-key:
    enabled: true
    ## One key's part of its shard's commands or bytes. No added node can take any of it.
    share: 10%
    ## Below this many commands a second, no key strains a node.
    ops: 100
    ## A key that moves this much is hot however few its commands.
    bandwidth: 5 MB/s
    ## Critical needs this part, and one of the next two.
    critical-share: 30%
    ## Commands a second on a key that is critical by count.
    critical-ops: 1000
    ## Bytes of a key that is critical by weight: most of a gigabit link.
    critical-bandwidth: 100 MB/s

  ## The keys that share one hash tag hold much of a node's even share of bytes, keys or
  ## traffic. They all lie in one slot, so no rebalancing can divide them. The tag's one big or
  ## hot key does not count, since it has its own finding.
  hash-tag-concentration:
    enabled: true
    ## The tag's part of a node's even share. Two such tags on one node make it skewed.
    share: 10%
    ## The fewest bytes that count.
    bytes-floor: 8 MiB
    ## The fewest keys that count.
    keys-floor: 1000
    ## The fewest accesses a second that count.
    ops-floor: 100

  ## A pattern takes much of the traffic, and either has few keys for it or is far busier on
  ## one shard. A few keys cannot spread evenly, so some node always gets more. Up to three hot
  ## keys or tags are taken out first, since they have their own findings. Without a scan, the
  ## distinct keys seen in traffic stand in for its keys.
  hot-prefix:
    enabled: true
    ## The pattern's part of all key accesses. A smaller one cannot dominate.
    share: 25%
    ## Below this many accesses a second, no pattern strains a node.
    ops: 100
    ## Its share of traffic over its share of keys. Ordinary popular data stays below ten.
    concentration: 10
    ## How many times as busy it may be on one shard as on the others, slot for slot.
    shard-ratio: 2

  ## A primary holds more keys than the others, by more than chance explains. The finding
  ## splits the excess into causes; where memory is even all the same, it is only info. A
  ## primary with under 1% of the others' keys warns as one finding, and is left out when the
  ## others are compared.
  key-count-skew:
    enabled: true
    ## How far a primary may be above the others: the lower of their median and mean. Even
    ## hashing stays well inside a fifth.
    excess: 20%
    ## A smaller lead in keys is not worth a fix.
    floor: 1000

  ## KEYS, or a whole read or DEL of a big collection. The node serves nobody else until it
  ## ends. The sources are INFO commandstats, MONITOR, and the last day of SLOWLOG, whose
  ## entries are only info after an hour.
  dangerous-command:
    enabled: true
    ## On a node with fewer keys, KEYS is quick and only info.
    keys-floor: 1000
    ## A collection this large blocks its node when it is read whole or moved.
    collection-size: 10 MiB
    ## With this many elements, a whole read or a DEL shows in every client's latency.
    elements: 50000
    ## A whole read or DEL that SLOWLOG timed at this long counts though its key is gone or
    ## unsized.
    slow-call: 0.05s

  ## New connections, and AUTH and the other commands that set one up, are much of a node's
  ## work. That is the mark of clients without a pool. It costs latency, ports and CPU, most of
  ## all with TLS.
  connection-churn:
    enabled: true
    ## Connecting and logging in, as a part of all that the node does. A connection costs several
    ## commands' time.
    share: 10%
    ## The fewest connections or logins a second that count. Health checks stay below it.
    rate: 25

  ## Someone else is running MONITOR. The node formats every command for it, which can halve
  ## its throughput, and the client sees every value. Where its buffer is already growing,
  ## monitor-memory-growth tells that, and this is only info.
  monitor-attached:
    enabled: true

  ## A node holds keys that the placement sends to another node, outside a migration. Nobody
  ## can read them there, they take memory, and they return as stale values if the placement
  ## changes back. It needs a cluster, or a scheme for the shards.
  stray-keys:
    enabled: true
    ## The fewest strays that warn. Even one is data that clients cannot reach.
    keys: 1

  ## The primaries differ in version, or in a setting for memory limits, eviction, client
  ## limits, persistence, threads, failover, lazy freeing, compact encodings or keyspace
  ## events. The same load then treats them differently. maxmemory is compared weight for
  ## weight, to within 5%.
  config-drift:
    enabled: true

  ## A primary has no replica, or all its replicas on its own host; or a cluster has under
  ## three primaries, or so many on one host that the rest could not vote for a failover. Hosts
  ## are told apart by address alone. Never critical.
  replica-placement:
    enabled: true

  ## Normal clients, MONITOR among them, have no output buffer limit and no maxmemory-clients,
  ## which is the server's default. One stalled client can then fill the node. Always info; the
  ## finding says who a limit of 10 MB would cut off.
  output-buffer-limit:
    enabled: true

## Limits of your own, one to a budget. A broken budget is critical unless it sets a severity,
## and one that the run cannot prove makes it incomplete.
##   max-key-size        the size of any one of the keys
##   max-key-elements    the elements in any one of the keys
##   max-total-size      the size of the keys together
##   max-keys            the number of the keys
##   max-memory-skew     a primary's memory over the others'
##   max-key-count-skew  a primary's keys over the others'
##   max-traffic-skew    a shard's commands over the others'
##   max-memory-use      a primary's memory as a share of maxmemory
budgets:
#   small-cache-values:
#     keys: "cache:*"
#     max-key-size: 1MB
#   even-memory:
#     max-memory-skew: 15%

## Checks that must have seen every node, or the run is incomplete.
require-evidence:
#   - big-key

## Key patterns of your own, which win over inferred ones.
patterns:
#   - "tenant:*:invoice:*"

## Findings that you accept, through the day given (UTC). They stay in the report.
suppressions:
#   - rule: big-key
#     subject: "cart:9:items"
#     reason: Split by the next release of the cart service.
#     expires: 2027-03-31
