package dev.skewscope.model.redis;

import java.util.function.IntConsumer;

/** Which arguments of a command are keys. The command itself is argument 0. */
public sealed interface KeySpec {
  KeySpec NONE = new RangeSpec(1, 0, 1);

  /** Whether the next argument must be buffered, given the preceding {@code arguments}. */
  boolean needsNextArgument(ArgumentBuffer arguments);

  /** Emits the index of each key of a complete line, in order. */
  void findKeys(ArgumentBuffer arguments, IntConsumer keyIndexConsumer);

  /** Parses the notation of {@code commands.txt}. */
  static KeySpec parse(String text) {
    String[] parts = text.substring(text.indexOf('@') + 1).split(":");
    if (parts.length == 1) {
      return text.equals("NONE") ? NONE : KeywordSpec.valueOf(text);
    }
    int first = Integer.parseInt(parts[0]);
    int second = Integer.parseInt(parts[1]);
    return parts.length == 2
        ? new KeyCountSpec(text.startsWith("key+"), first, second)
        : new RangeSpec(first, second, Integer.parseInt(parts[2]));
  }

  /** As COMMAND gives it: a negative {@code last} counts from the end. */
  record RangeSpec(int first, int last, int step) implements KeySpec {
    @Override
    public boolean needsNextArgument(ArgumentBuffer arguments) {
      int index = arguments.getCount();
      return index >= first
          && (last < 0 || index <= last)
          && (step == 1 || (index - first) % step == 0);
    }

    @Override
    public void findKeys(ArgumentBuffer arguments, IntConsumer keyIndexConsumer) {
      int end = last < 0 ? arguments.getCount() + last : Math.min(last, arguments.getCount() - 1);
      for (int index = first; index <= end; index += step) {
        keyIndexConsumer.accept(index);
      }
    }
  }

  /** The argument at {@code countIndex} is the number of keys that follow it. */
  record KeyCountSpec(boolean keyFirst, int countIndex, int step) implements KeySpec {
    @Override
    public boolean needsNextArgument(ArgumentBuffer arguments) {
      int offsetAfterCount = arguments.getCount() - countIndex - 1;
      return offsetAfterCount < 0
          ? offsetAfterCount == -1 || keyFirst
          : offsetAfterCount % step == 0
              && offsetAfterCount / step < arguments.parseCount(countIndex);
    }

    @Override
    public void findKeys(ArgumentBuffer arguments, IntConsumer keyIndexConsumer) {
      if (keyFirst && arguments.getCount() > 1) {
        keyIndexConsumer.accept(1);
      }
      int end = countIndex + 1 + arguments.parseCount(countIndex) * step;
      // The server rejects a count that runs past the end, and what is there may be values.
      for (int index = countIndex + 1; index < end && end <= arguments.getCount(); index += step) {
        keyIndexConsumer.accept(index);
      }
    }
  }

  /** Commands whose keys follow a keyword. None of them but STRALGO holds stored values. */
  enum KeywordSpec implements KeySpec {
    XREAD,
    XREADGROUP,
    SORT,
    GEORADIUS,
    GEORADIUSBYMEMBER,
    MIGRATE,
    MEMORY,
    BLESS,
    HIMPORT,
    STRALGO;

    @Override
    public boolean needsNextArgument(ArgumentBuffer arguments) {
      return this != HIMPORT || arguments.getCount() <= 2;
    }

    @Override
    public void findKeys(ArgumentBuffer arguments, IntConsumer keyIndexConsumer) {
      switch (this) {
        case XREAD -> findStreamKeys(arguments, 1, keyIndexConsumer);
        case XREADGROUP -> findGroupStreamKeys(arguments, keyIndexConsumer);
        case SORT -> findSourceAndStoreKeys(arguments, 2, keyIndexConsumer);
        case GEORADIUS -> findSourceAndStoreKeys(arguments, 6, keyIndexConsumer);
        case GEORADIUSBYMEMBER -> findSourceAndStoreKeys(arguments, 5, keyIndexConsumer);
        case MIGRATE -> findMigrateKeys(arguments, keyIndexConsumer);
        case MEMORY ->
            emitRange(
                arguments, 2, arguments.equalsIgnoreCase(1, "USAGE") ? 3 : 0, keyIndexConsumer);
        case BLESS ->
            emitRange(
                arguments, 2, arguments.equalsIgnoreCase(1, "SCAN") ? 0 : 3, keyIndexConsumer);
        case HIMPORT ->
            emitRange(arguments, 2, arguments.equalsIgnoreCase(1, "SET") ? 3 : 0, keyIndexConsumer);
        case STRALGO -> findStralgoKeys(arguments, keyIndexConsumer);
      }
    }

    private static void emitRange(
        ArgumentBuffer arguments, int from, int to, IntConsumer keyIndexConsumer) {
      for (int index = from; index < Math.min(to, arguments.getCount()); index++) {
        keyIndexConsumer.accept(index);
      }
    }

    private static void findStreamKeys(
        ArgumentBuffer arguments, int from, IntConsumer keyIndexConsumer) {
      int position = from;
      while (position < arguments.getCount() && !arguments.equalsIgnoreCase(position, "STREAMS")) {
        position++;
      }
      emitRange(
          arguments,
          position + 1,
          position + 1 + (arguments.getCount() - position - 1) / 2,
          keyIndexConsumer);
    }

    /** A group or a consumer may itself be called "streams". */
    private static void findGroupStreamKeys(
        ArgumentBuffer arguments, IntConsumer keyIndexConsumer) {
      int position = 1;
      while (position < arguments.getCount() && !arguments.equalsIgnoreCase(position, "GROUP")) {
        position++;
      }
      findStreamKeys(arguments, position + 3, keyIndexConsumer);
    }

    private static void findSourceAndStoreKeys(
        ArgumentBuffer arguments, int firstOptionIndex, IntConsumer keyIndexConsumer) {
      emitRange(arguments, 1, 2, keyIndexConsumer);
      int storeIndex = 0;
      for (int position = firstOptionIndex; position + 1 < arguments.getCount(); position++) {
        if (arguments.equalsIgnoreCase(position, "STORE")
            || arguments.equalsIgnoreCase(position, "STOREDIST")) {
          storeIndex = ++position;
        } else if (arguments.equalsIgnoreCase(position, "BY")
            || arguments.equalsIgnoreCase(position, "GET")) {
          position++;
        }
      }
      if (storeIndex > 0) {
        keyIndexConsumer.accept(storeIndex);
      }
    }

    private static void findMigrateKeys(ArgumentBuffer arguments, IntConsumer keyIndexConsumer) {
      if (!arguments.equalsIgnoreCase(3, "")) {
        emitRange(arguments, 3, 4, keyIndexConsumer);
        return;
      }
      int position = 6;
      while (position < arguments.getCount() && !arguments.equalsIgnoreCase(position, "KEYS")) {
        // A password may itself be "keys".
        position +=
            arguments.equalsIgnoreCase(position, "AUTH")
                ? 2
                : arguments.equalsIgnoreCase(position, "AUTH2") ? 3 : 1;
      }
      emitRange(arguments, position + 1, arguments.getCount(), keyIndexConsumer);
    }

    private static void findStralgoKeys(ArgumentBuffer arguments, IntConsumer keyIndexConsumer) {
      for (int position = 2;
          position < arguments.getCount() && !arguments.equalsIgnoreCase(position, "STRINGS");
          position++) {
        if (arguments.equalsIgnoreCase(position, "KEYS")) {
          emitRange(arguments, position + 1, position + 3, keyIndexConsumer);
          return;
        }
      }
    }
  }
}
