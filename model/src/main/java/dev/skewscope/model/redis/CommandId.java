package dev.skewscope.model.redis;

/**
 * Identifies a command within one event stream.
 *
 * @param id small, so that it can index an array
 * @param name in upper case
 */
public record CommandId(int id, String name, Role role) {
  public enum Role {
    PLAIN,
    /** EVAL, FCALL and their variants: the script's own commands follow. */
    SCRIPT,
    MULTI,
    EXEC,
    KEYS,
    /** PUBLISH and SPUBLISH: the first argument is a channel. */
    PUBLISH,
    /** Has subcommands and no keys, as CLUSTER does. */
    CONTAINER,
    /** CLIENT and HELLO, which can set the connection's name or library. */
    HANDSHAKE,
    /** Not in the command table, so its keys cannot be identified. */
    UNKNOWN
  }

  public static CommandId of(int id, String name) {
    return new CommandId(id, name, CommandCatalog.getRole(name));
  }
}
