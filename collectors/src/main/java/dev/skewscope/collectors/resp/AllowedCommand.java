package dev.skewscope.collectors.resp;

import java.util.List;

/**
 * The allow-list. A {@link CommandBatch} accepts no other command, and after authentication a
 * connection sends only batches. None of these commands changes data or configuration, whatever its
 * arguments.
 */
public enum AllowedCommand {
  AUTH("AUTH"),
  PING("PING"),
  SELECT("SELECT"),
  READONLY("READONLY"),
  ASKING("ASKING"),
  CLIENT_SETNAME("CLIENT SETNAME"),
  CLIENT_ID("CLIENT ID"),
  CLIENT_NO_TOUCH("CLIENT NO-TOUCH"),
  CLIENT_LIST("CLIENT LIST"),
  INFO("INFO"),
  CONFIG_GET("CONFIG GET"),
  SLOWLOG_GET("SLOWLOG GET"),
  COMMANDLOG_GET("COMMANDLOG GET"),
  HOTKEYS_GET("HOTKEYS GET"),
  HOTKEYS_START("HOTKEYS START"),
  HOTKEYS_STOP("HOTKEYS STOP"),
  HOTKEYS_RESET("HOTKEYS RESET"),
  PUBSUB_NUMSUB("PUBSUB NUMSUB"),
  PUBSUB_SHARDNUMSUB("PUBSUB SHARDNUMSUB"),
  COMMAND("COMMAND"),
  COMMAND_INFO("COMMAND INFO"),
  CLUSTER_INFO("CLUSTER INFO"),
  CLUSTER_NODES("CLUSTER NODES"),
  CLUSTER_SLOTS("CLUSTER SLOTS"),
  CLUSTER_SLOT_STATS("CLUSTER SLOT-STATS"),
  CLUSTER_COUNTKEYSINSLOT("CLUSTER COUNTKEYSINSLOT"),
  SENTINEL_MASTERS("SENTINEL MASTERS"),
  DBSIZE("DBSIZE"),
  SCAN("SCAN"),
  MEMORY_USAGE("MEMORY USAGE"),
  TYPE("TYPE"),
  PTTL("PTTL"),
  OBJECT_ENCODING("OBJECT ENCODING"),
  OBJECT_FREQ("OBJECT FREQ"),
  OBJECT_IDLETIME("OBJECT IDLETIME"),
  STRLEN("STRLEN"),
  HLEN("HLEN"),
  LLEN("LLEN"),
  SCARD("SCARD"),
  ZCARD("ZCARD"),
  XLEN("XLEN"),
  XINFO_GROUPS("XINFO GROUPS"),
  ARCOUNT("ARCOUNT"),
  MONITOR("MONITOR"),
  WAIT("WAIT"),
  RESET("RESET"),
  QUIT("QUIT");

  /** These change a HOTKEYS session, and require {@link Endpoint#permitSessionCommands}. */
  static final List<AllowedCommand> SESSION_COMMANDS =
      List.of(HOTKEYS_START, HOTKEYS_STOP, HOTKEYS_RESET);

  private final String text;

  AllowedCommand(String text) {
    this.text = text;
  }

  /** The command name with any subcommand, such as {@code MEMORY USAGE}. */
  public String getText() {
    return text;
  }

  List<String> getWords() {
    return List.of(text.split(" "));
  }
}
