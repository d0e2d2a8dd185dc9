package dev.skewscope.model.redis;

/**
 * A command's key positions, and its access type for the first key and for the other keys.
 *
 * @param readsRange whether it reads a range, which may cover the entire collection
 */
public record CommandSpec(
    CommandId command,
    KeySpec keySpec,
    KeyAccessType firstKeyAccess,
    KeyAccessType otherKeysAccess,
    boolean readsRange) {
  /** The highest index of LIMIT, as in {@code ZRANGE key a b BYSCORE REV WITHSCORES LIMIT}. */
  private static final int MAX_RANGE_OPTION_INDEX = 7;

  /** The index of the name in {@code HELLO 3 AUTH user password SETNAME name}. */
  private static final int MAX_HANDSHAKE_INDEX = 6;

  public boolean needsNextArgument(ArgumentBuffer arguments) {
    if (command.role() != CommandId.Role.PLAIN && arguments.getCount() <= getLastOperandIndex()) {
      return true;
    }
    return readsRange
        ? arguments.getCount() <= MAX_RANGE_OPTION_INDEX
        : keySpec.needsNextArgument(arguments);
  }

  /** The access type of the key at {@code keyIndex}, given the complete {@code arguments}. */
  public KeyAccessType getAccessType(int keyIndex, ArgumentBuffer arguments) {
    if (readsRange && isUnboundedRange(arguments)) {
      return KeyAccessType.READ_COLLECTION;
    }
    if (keySpec == KeySpec.KeywordSpec.BLESS && arguments.equalsIgnoreCase(1, "GET")) {
      return KeyAccessType.READ;
    }
    return keyIndex == 0 ? firstKeyAccess : otherKeysAccess;
  }

  /** Sets the operands of {@code event} from the complete {@code arguments}. */
  public void setOperands(ArgumentBuffer arguments, CommandEvent event) {
    if (command.role() == CommandId.Role.PLAIN || getLastOperandIndex() == 0) {
      return;
    }
    if (command.name().equals("HELLO")) {
      int optionIndex = arguments.equalsIgnoreCase(2, "AUTH") ? 5 : 2;
      if (arguments.equalsIgnoreCase(optionIndex, "SETNAME")) {
        arguments.setOperand(optionIndex + 1, CommandEvent.Operand.CLIENT_NAME, event);
      }
      return;
    }
    arguments.setOperand(1, CommandEvent.Operand.TARGET, event);
    if (command.role() == CommandId.Role.HANDSHAKE) {
      if (arguments.equalsIgnoreCase(1, "SETNAME")) {
        arguments.setOperand(2, CommandEvent.Operand.CLIENT_NAME, event);
      } else if (arguments.equalsIgnoreCase(1, "SETINFO")
          && arguments.equalsIgnoreCase(2, "LIB-NAME")) {
        arguments.setOperand(3, CommandEvent.Operand.CLIENT_LIBRARY, event);
      }
    }
  }

  private int getLastOperandIndex() {
    return switch (command.role()) {
      case SCRIPT, PUBLISH, CONTAINER -> 1;
      case HANDSHAKE -> MAX_HANDSHAKE_INDEX;
      default -> 0;
    };
  }

  private static boolean isUnboundedRange(ArgumentBuffer arguments) {
    if (!hasBounds(arguments, "0", "-1")
        && !hasBounds(arguments, "-INF", "+INF")
        && !hasBounds(arguments, "+INF", "-INF")
        && !hasBounds(arguments, "-INF", "INF")
        && !hasBounds(arguments, "INF", "-INF")
        && !hasBounds(arguments, "0", "+")
        && !hasBounds(arguments, "0-0", "+")
        && !hasBounds(arguments, "-", "+")
        && !hasBounds(arguments, "+", "-")) {
      return false;
    }
    for (int index = 4; index <= MAX_RANGE_OPTION_INDEX; index++) {
      if (arguments.equalsIgnoreCase(index, "LIMIT")
          || arguments.equalsIgnoreCase(index, "COUNT")) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasBounds(ArgumentBuffer arguments, String from, String to) {
    return arguments.equalsIgnoreCase(2, from) && arguments.equalsIgnoreCase(3, to);
  }
}
