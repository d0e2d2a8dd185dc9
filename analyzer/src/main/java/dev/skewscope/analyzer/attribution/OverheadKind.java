package dev.skewscope.analyzer.attribution;

/** Load that belongs to no key, client, command or channel. */
public enum OverheadKind {
  CONNECTIONS("client connections"),
  REPLICATION_BACKLOG("the replication backlog"),
  AOF_BUFFER("the AOF buffer"),
  SCRIPT_CACHE("cached scripts"),
  SCRIPT_VMS("the Lua heaps of scripts and functions"),
  CLUSTER_LINKS("cluster links"),
  STARTUP_MEMORY("the server's base memory"),
  HASH_TABLES("oversized or rehashing hash tables"),
  TRACKING_TABLE("the client tracking table"),
  CONNECTION_SETUP("connection setup"),
  EXPIRE_CYCLE("the deletion of expired keys"),
  TRANSACTIONS("transactions");

  private final String subject;

  OverheadKind(String subject) {
    this.subject = subject;
  }

  /** The cause's subject in reports. */
  public String getSubject() {
    return subject;
  }
}
