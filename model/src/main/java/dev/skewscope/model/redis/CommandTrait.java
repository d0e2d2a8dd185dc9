package dev.skewscope.model.redis;

/** A property of a command. {@code commands.txt} lists the commands that have each one. */
public enum CommandTrait {
  /** Sent while a client sets up a connection. */
  HANDSHAKE,
  /** Authenticates a connection. */
  LOGIN,
  /** Runs a script or a function. */
  SCRIPT,
  /** A {@link #SCRIPT} command whose argument 1 is the script's source. */
  SCRIPT_SOURCE,
  /** A {@link #SCRIPT} command whose argument 1 is a function name. */
  FUNCTION_CALL,
  /** The multi-key form of a single-key command. */
  BATCH,
  /** Runs other commands, which INFO commandstats also counts. */
  WRAPPER,
  /** Has no key argument, and is common in application traffic. */
  COMMON_KEYLESS,
  /** Produces network output that belongs to no key. */
  KEYLESS_OUTPUT,
  /** Publishes a message to the channel in argument 1. */
  PUBLISH,
  /** A {@link #PUBLISH} command whose channel has a slot, and reaches only that slot's shard. */
  SHARDED_PUBLISH,
  /** Has no key, but goes to the owner of a slot, so its load moves with that slot. */
  FOLLOWS_SLOT,
  /** Takes microseconds, so that a SLOWLOG entry indicates a stall of the server. */
  CONSTANT_TIME,
  /** Can return many elements of a collection. */
  MULTI_ELEMENT_READ,
  /** Is in the replication stream, although it is not flagged as a write. */
  REPLICATED_NON_WRITE,
  /** Is sent by this tool during an observation, and is shown by MONITOR. */
  OBSERVATION,
  /** An {@link #OBSERVATION} command that applications rarely send. */
  OBSERVATION_ONLY
}
