package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.stats.LongHashIndex;
import dev.skewscope.model.text.KeyEscaping;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Counts and samples calls by operation: a command, with its subcommand or script. Each operation
 * has its own sample, so a rare one keeps its clients and keys beside a frequent one.
 */
final class OperationCounts {
  private static final int MAX_OPERANDS_PER_COMMAND = 96;
  private static final int MAX_OPERAND_SAMPLES = 128;
  private static final int MAX_FUNCTION_NAME_BYTES = 128;
  private static final Pattern SUBCOMMAND_PATTERN = Pattern.compile("[A-Z][A-Z_-]{0,31}");
  private static final Pattern SHA_1_PATTERN = Pattern.compile("[0-9a-f]{40}");

  /** One operation's counters. {@code operand} is its subcommand or script. */
  static final class Counters {
    final CommandId command;
    final @Nullable String operand;
    final CallReservoir sample;

    /** The commands with keys that this script issued. */
    final CallReservoir innerSample;

    long count;
    long countFromScripts;
    long innerCommands;
    long requestBytes;
    private int operandCount;

    private Counters(CommandId command, @Nullable String operand, int sampleSize) {
      this.command = command;
      this.operand = operand;
      sample = new CallReservoir(sampleSize);
      innerSample = new CallReservoir(Math.min(sampleSize, MAX_OPERAND_SAMPLES));
    }
  }

  private final int sampleSize;
  private final Map<String, Counters> byName = new HashMap<>();
  private @Nullable Counters[] byCommandId = new Counters[0];
  private final LongHashIndex operandHashes = new LongHashIndex();
  private final List<Counters> byOperandIndex = new ArrayList<>();
  private @Nullable Counters runningScript;

  OperationCounts(int sampleSize) {
    this.sampleSize = sampleSize;
  }

  /** {@code channelHash} is from {@link ChannelCounts#add}, or 0. */
  void add(CommandEvent event, int clientId, long channelHash) {
    CommandId command = event.getCommand();
    Counters counters = command.id() < byCommandId.length ? byCommandId[command.id()] : null;
    counters = counters == null ? addCommand(command) : counters;
    if (channelHash == 0 && event.getOperandLength(CommandEvent.Operand.TARGET) >= 0) {
      counters = findOperandCounters(event, counters);
    }
    counters.count++;
    counters.requestBytes += event.getRequestBytes();
    counters.sample.offer(event, clientId, channelHash);
    if (!event.isFromScript()) {
      runningScript = command.role() == CommandId.Role.SCRIPT ? counters : null;
      return;
    }
    counters.countFromScripts++;
    if (runningScript != null) {
      runningScript.innerCommands++;
      if (event.getKeyCount() > 0) {
        runningScript.innerSample.offer(event, clientId, 0);
      }
    }
  }

  void endWindow() {
    runningScript = null;
  }

  /** The operations that were called, in the order of their names. */
  List<Counters> getOperations() {
    return byName.entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue)
        .filter(counters -> counters.count > 0)
        .toList();
  }

  private Counters addCommand(CommandId command) {
    if (command.id() >= byCommandId.length) {
      byCommandId = Arrays.copyOf(byCommandId, command.id() + 1);
    }
    Counters counters = new Counters(command, null, sampleSize);
    byCommandId[command.id()] = counters;
    byName.put(command.name(), counters);
    return counters;
  }

  /** Returns {@code commandCounters} for an invalid operand, and once too many are tracked. */
  private Counters findOperandCounters(CommandEvent event, Counters commandCounters) {
    CommandId command = event.getCommand();
    int offset = event.getOperandOffset(CommandEvent.Operand.TARGET);
    int length = event.getOperandLength(CommandEvent.Operand.TARGET);
    long hash = KeyBytes.hash(event.getKeyBuffer(), offset, length, command.id());
    int index = operandHashes.find(hash);
    if (index >= 0) {
      return byOperandIndex.get(index);
    } else if (commandCounters.operandCount == MAX_OPERANDS_PER_COMMAND) {
      return commandCounters;
    }
    String operand =
        formatOperand(command, Arrays.copyOfRange(event.getKeyBuffer(), offset, offset + length));
    Counters counters =
        operand == null
            ? commandCounters
            : byName.computeIfAbsent(
                command.name() + " " + operand,
                _ -> new Counters(command, operand, Math.min(sampleSize, MAX_OPERAND_SAMPLES)));
    commandCounters.operandCount++;
    operandHashes.add(hash);
    byOperandIndex.add(counters);
    return counters;
  }

  /** Null if {@code operand} is malformed, since it could then be a value. */
  private static @Nullable String formatOperand(CommandId command, byte[] operand) {
    if (CommandCatalog.hasTrait(command.name(), CommandTrait.SCRIPT_SOURCE)) {
      return computeSha1(operand);
    } else if (CommandCatalog.hasTrait(command.name(), CommandTrait.FUNCTION_CALL)) {
      return operand.length <= MAX_FUNCTION_NAME_BYTES ? KeyEscaping.escape(operand) : null;
    }
    return command.role() == CommandId.Role.SCRIPT
        ? retainIfMatches(KeyEscaping.escape(operand).toLowerCase(Locale.ROOT), SHA_1_PATTERN)
        : retainIfMatches(KeyEscaping.escape(operand).toUpperCase(Locale.ROOT), SUBCOMMAND_PATTERN);
  }

  private static @Nullable String retainIfMatches(String text, Pattern pattern) {
    return pattern.matcher(text).matches() ? text : null;
  }

  private static String computeSha1(byte[] script) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(script));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-1.", e);
    }
  }
}
