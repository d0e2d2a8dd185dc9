package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.attribution.OverheadKind;

/** The remediation for memory or time that belongs to no live key. */
final class OverheadRemediation {
  private OverheadRemediation() {}

  static void addExpiredKeysAdvice(RemediationBuilder remediation) {
    remediation
        .addAdvice(
            "Its keys expire faster than it reclaims them, so they accumulate again after a scan. Raise active-expire-effort, which costs CPU, and add jitter to TTLs that are set together.")
        .addCommand("CONFIG", "GET", "active-expire-effort");
  }

  static void addQueryBufferAdvice(RemediationBuilder remediation, String client) {
    remediation
        .addAdvice(
            "Have "
                + client
                + " send smaller values, pipelines and transactions, and check whether it left a MULTI open or pipelines behind a blocking command."
                + " Disconnecting it frees the buffer but discards its unexecuted commands. client-query-buffer-limit bounds each client.")
        .addCommand("CLIENT", "LIST", "TYPE", "normal");
  }

  static RemediationBuilder addAdvice(RemediationBuilder remediation, OverheadKind overhead) {
    return switch (overhead) {
      case CONNECTIONS ->
          remediation
              .addAdvice(
                  "Find the clients that hold many connections or large buffers here, and shrink their pools.")
              .addCommand("CLIENT", "LIST");
      case REPLICATION_BACKLOG ->
          remediation
              .addAdvice(
                  "Only a node with replicas keeps a backlog. If its size is intended, allow for it in maxmemory.")
              .addCommand("CONFIG", "GET", "repl-backlog-size");
      case AOF_BUFFER ->
          remediation
              .addAdvice(
                  "Its disk cannot keep up with its writes: check disk latency, and whether an AOF rewrite is running.")
              .addCommand("INFO", "persistence");
      case SCRIPT_CACHE ->
          remediation
              .addAdvice(
                  "A client puts values into its scripts' text, so each call is cached as a new script. Pass them in KEYS and ARGV, and then free the memory with SCRIPT FLUSH. Every client must reload its scripts on NOSCRIPT.")
              .addCommand("INFO", "memory");
      case SCRIPT_VMS ->
          remediation
              .addAdvice(
                  "Compare used_memory_vm_eval with used_memory_vm_functions. The first grows with cached scripts and their temporary tables, and SCRIPT FLUSH frees it; the second with function libraries and the data that they keep between calls.")
              .addCommand("INFO", "memory");
      case CLUSTER_LINKS ->
          remediation
              .addAdvice(
                  "A peer is not reading the cluster bus, often under heavy PUBLISH traffic. cluster-link-sendbuf-limit bounds it.")
              .addCommand("CLUSTER", "LINKS");
      case STARTUP_MEMORY ->
          remediation
              .addAdvice("Compare its version and modules with its peers'.")
              .addCommand("MODULE", "LIST");
      case CONNECTION_SETUP ->
          remediation
              .addAdvice("Give its clients a connection pool or persistent connections.")
              .addCommand("CLIENT", "LIST", "TYPE", "normal");

      case HASH_TABLES ->
          remediation
              .addAdvice(
                  "The tables shrink by themselves once rehashing ends. Check that activerehashing is on, and that no RDB save or AOF rewrite keeps pausing it.")
              .addCommand("CONFIG", "GET", "activerehashing")
              .addCommand("INFO", "persistence");
      case TRACKING_TABLE ->
          remediation
              .addAdvice(
                  "Its clients use CLIENT TRACKING on many keys. Have them track fewer with OPTIN, or use BCAST with prefixes. A lower tracking-table-max-keys bounds the table, at the cost of more invalidations.")
              .addCommand("CONFIG", "GET", "tracking-table-max-keys");
      case EXPIRE_CYCLE ->
          remediation
              .addAdvice(
                  "Many of its keys, or large ones, expire together. Add jitter to their TTLs, and set lazyfree-lazy-expire yes so that large values are freed in the background.")
              .addCommand("CONFIG", "GET", "lazyfree-lazy-expire");
      case TRANSACTIONS ->
          remediation
              .addAdvice(
                  "Find its slowest transactions and make them smaller; where they need no atomicity, use a pipeline.")
              .addCommand("SLOWLOG", "GET", "10");
    };
  }
}
