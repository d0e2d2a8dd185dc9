package dev.skewscope.collectors.rdb.format;

/** The first bytes of the records that are not keys. */
final class Opcode {
  static final int END_OF_FILE = 255;
  static final int SELECT_DATABASE = 254;
  static final int EXPIRE_TIME_SECONDS = 253;
  static final int EXPIRE_TIME_MILLIS = 252;
  static final int RESIZE_DATABASE = 251;
  static final int AUX = 250;
  static final int FREQUENCY = 249;
  static final int IDLE = 248;
  static final int MODULE_AUX = 247;
  static final int FUNCTION_PRE_GA = 246;
  static final int FUNCTION = 245;
  static final int SLOT_INFO = 244;

  /** Key metadata in Redis, and the state of a slot import in Valkey. */
  static final int KEY_METADATA_OR_SLOT_IMPORT = 243;

  /** A hash template in Redis, and a write command of a forkless sync in Valkey. */
  static final int TEMPLATE_OR_COMMAND = 242;

  static final int NO_EVICT = 241;
  static final int ENTERPRISE_STATE = 121;
  static final int ENTERPRISE_RAM_LRU = 107;

  private Opcode() {}
}
