package dev.skewscope.cli.command;

import dev.skewscope.cli.keys.KeyFilter;
import dev.skewscope.cli.keys.KeyRowWriter;
import dev.skewscope.cli.option.KeyFilterOptions;
import dev.skewscope.cli.option.KeySourceOptions;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "keys",
    description = {
      "List every matching key as CSV or NDJSON, from servers or RDB files.",
      "",
      "Examples:",
      "  skewscope keys redis://10.0.0.1:6379 --match 'session:*' --no-ttl",
      "  skewscope keys dump.rdb --min-size 100KB --format ndjson",
      ""
    })
final class KeysCommand extends Subcommand {
  @Mixin private KeyFilterOptions filterOptions = new KeyFilterOptions();

  @Option(names = "--format", paramLabel = "FORMAT", description = "csv or ndjson. Default: csv.")
  private KeyRowWriter.Format format = KeyRowWriter.Format.CSV;

  @Mixin private KeySourceOptions sourceOptions = new KeySourceOptions();

  private final Queue<KeyRowWriter> writers = new ConcurrentLinkedQueue<>();
  private final LongAdder keysWithoutIdleTime = new LongAdder();
  private final Set<String> foundTypes = ConcurrentHashMap.newKeySet();

  @Override
  public Integer call() {
    ProcessContext context = getContext();
    KeyFilter filter = filterOptions.createFilter();
    List<String> reasons = new ArrayList<>();
    try {
      reasons.addAll(
          sourceOptions.streamKeys(
              context,
              context.createCollectionContext(context.outIsTty()),
              filter,
              node -> createSink(node, filter)));
    } finally {
      writers.forEach(KeyRowWriter::flush);
    }
    if (context.out().checkError()) {
      // A reader such as head closed the pipe. RootCommand reports any other write error.
      return ExitCode.PASS;
    } else if (keysWithoutIdleTime.sum() > 0) {
      reasons.add(
          "--min-idle could not test "
              + UnitFormat.formatCount(keysWithoutIdleTime.doubleValue(), "key")
              + ". A server has idle times unless it has an LFU policy or denies OBJECT IDLETIME, and a dump only under an LRU policy.");
    }
    reportAbsentTypes(filter);
    reasons.forEach(
        reason -> context.err().println("Incomplete: " + KeyEscaping.toPrintable(reason)));
    return reasons.isEmpty() ? ExitCode.PASS : ExitCode.INCOMPLETE;
  }

  /** Modules add types, so a mistyped {@code --type} cannot be rejected before the scan. */
  private void reportAbsentTypes(KeyFilter filter) {
    for (String type : filter.types()) {
      if (!foundTypes.isEmpty() && foundTypes.stream().noneMatch(type::equalsIgnoreCase)) {
        getContext()
            .err()
            .println(
                KeyEscaping.toPrintable(
                    "No key has --type %s. The types found are: %s."
                        .formatted(type, String.join(", ", new TreeSet<>(foundTypes)))));
      }
    }
  }

  private synchronized KeySink createSink(String node, KeyFilter filter) {
    ProcessContext context = getContext();
    if (writers.isEmpty()) {
      KeyRowWriter.writeHeader(format, context.out());
    }
    KeyRowWriter writer = new KeyRowWriter(format, context.out(), node, context.cancellation());
    writers.add(writer);
    Long minIdleSeconds = filter.minIdleSeconds();
    return key -> {
      if (!filter.types().isEmpty()) {
        foundTypes.add(key.getType());
      }
      if (!filter.matchesDetails(key)) {
        return;
      }
      if (minIdleSeconds == null || key.getIdleSeconds() >= minIdleSeconds) {
        writer.accept(key);
      } else if (key.getIdleSeconds() < 0) {
        keysWithoutIdleTime.increment();
      }
    };
  }
}
