package dev.skewscope.collectors.monitorlog;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.aggregate.traffic.MonitorCaptureAggregator;
import dev.skewscope.collectors.monitorlog.MonitorListener.LineError;
import dev.skewscope.collectors.source.AsyncCommandDispatcher;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads saved or piped MONITOR output. One thread reads, and another may call {@link #finish} at
 * any time, since a read from a live pipe cannot be interrupted.
 */
public final class MonitorLogReader {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int MIN_ROTATED_LINES = 100;
  private static final long MAX_ROTATION_GAP_MICROS = 1_000_000;
  private static final Pattern OK_PATTERN = Pattern.compile("(^|[ :|])OK$");
  private static final Pattern SERVER_ERROR_PATTERN =
      Pattern.compile("(^|[ :|,-])(NOAUTH|NOPERM|WRONGPASS|ERR) ");

  /** Assigns one file's lines to nodes: by their source label, and then by their time. */
  private final class Listener implements MonitorListener {
    private final String fileName;
    private final Map<String, LogSplitter> splittersByLabel = new HashMap<>();
    private LogSplitter splitter;
    private boolean hasCommands;
    private boolean isAfterOk;

    Listener(String fileName) {
      this.fileName = fileName;
      splitter = createSplitter("");
      splittersByLabel.put("", splitter);
      splitter.getCurrentNode().isNamedByFile = true;
    }

    @Override
    public void onCommand(CommandEvent event) {
      splitter.addCommand(event, isAfterOk);
      hasCommands = true;
      isAfterOk = false;
    }

    @Override
    public void onSourceChange(String label) {
      if (!hasCommands) {
        // The file's first node already holds any lines that were unreadable so far.
        splittersByLabel.clear();
        splitter.getCurrentNode().isNamedByFile = false;
        splittersByLabel.put(label, splitter);
        splitter.getCurrentNode().name = createUniqueName(label);
      }
      splitter = splittersByLabel.computeIfAbsent(label, this::createSplitter);
    }

    @Override
    public void onPlainLine(long lineNumber, String text) {
      if (OK_PATTERN.matcher(text).find()) {
        isAfterOk = true;
        splitter.getCurrentNode().hasOkLine = true;
      } else {
        // Error replies to redis-cli are the usual cause of an empty capture.
        boolean isServerError = SERVER_ERROR_PATTERN.matcher(text).find();
        onUnreadableLine(
            lineNumber, isServerError ? LineError.SERVER_ERROR : LineError.NOT_MONITOR);
      }
    }

    @Override
    public void onUnreadableLine(long lineNumber, LineError error) {
      splitter.getCurrentNode().addUnreadableLine(lineNumber, error);
    }

    private LogSplitter createSplitter(String label) {
      return new LogSplitter(() -> addNode(label.isEmpty() ? fileName : label));
    }
  }

  private final CaptureSettings settings;
  private final boolean timestampBeforeExecution;
  private final CommandTable commands = CommandTable.createWithBuiltIns();
  private final List<LogNode> nodes = new ArrayList<>();
  private final Map<String, Integer> nameCounts = new HashMap<>();
  private final AsyncCommandDispatcher dispatcher = new AsyncCommandDispatcher();
  private boolean isFinished;

  public MonitorLogReader(CaptureSettings settings, boolean timestampBeforeExecution) {
    this.settings = settings;
    this.timestampBeforeExecution = timestampBeforeExecution;
  }

  /** Reads to the end of {@code in}, or until {@link #finish} is called. */
  public void read(String fileName, InputStream in) throws IOException {
    MonitorParser parser = new MonitorParser(commands, new Listener(fileName));
    var decoder = new LogTextDecoder();
    byte[] chunk = new byte[CHUNK_BYTES];
    boolean isTruncated = false;
    try {
      int count = in.read(chunk);
      while (count >= 0 && feed(parser, chunk, decoder.decodeChunk(chunk, count))) {
        count = in.read(chunk);
      }
    } catch (EOFException e) {
      // Ctrl-C leaves the output of "redis-cli monitor | gzip" without its trailer.
      isTruncated = true;
    }
    finishParsing(parser, isTruncated);
  }

  /** Stops reading, and returns at least one node. Each has {@code gaps}. */
  public synchronized List<NodeSnapshot> finish(List<CollectionGap> gaps) {
    isFinished = true;
    if (nodes.isEmpty()) {
      addNode(MonitorLogSource.NODE_NAME);
    }
    List<TrafficStats> traffic = nodes.stream().map(LogNode::finishTraffic).toList();
    rejectRotatedLogs(traffic);
    double maxSeconds = traffic.stream().mapToDouble(TrafficStats::seconds).max().orElseThrow();
    return IntStream.range(0, nodes.size())
        .mapToObj(index ->
            nodes.get(index).buildSnapshot(traffic.get(index), nodes.size() == 1, maxSeconds, gaps))
        .toList();
  }

  /** The rotated files of one log would be compared as if they were nodes. */
  private void rejectRotatedLogs(List<TrafficStats> traffic) {
    List<LogNode> busyNodes =
        IntStream.range(0, nodes.size())
            .filter(index -> traffic.get(index).commands() >= MIN_ROTATED_LINES)
            .mapToObj(nodes::get)
            .toList();
    for (LogNode later : busyNodes) {
      for (LogNode earlier : busyNodes) {
        if (!later.hasOkLine
            && later.isNamedByFile
            && !later.equals(earlier)
            && later
                .aggregator
                .getCoverage()
                .continues(earlier.aggregator.getCoverage(), MAX_ROTATION_GAP_MICROS)) {
          throw new BadInputException(
              "%s starts where %s ends, as a rotated log does, but each file is read as a node. Join one node's files with cat, or start each node's file with the line OK."
                  .formatted(later.name, earlier.name));
        }
      }
    }
  }

  private synchronized LogNode addNode(String name) {
    if (nodes.size() == CaptureSettings.MAX_NODES) {
      throw new BadInputException(
          "The logs have more than the limit of " + CaptureSettings.MAX_NODES + " nodes.");
    }
    nodes.add(
        new LogNode(
            createUniqueName(name),
            new MonitorCaptureAggregator(
                settings, timestampBeforeExecution, nodes.size(), dispatcher)));
    return nodes.getLast();
  }

  /** Appends a number to {@code name} if a node has it already. */
  private String createUniqueName(String name) {
    int count = nameCounts.merge(name, 1, Integer::sum);
    return count == 1 ? name : name + "#" + count;
  }

  private synchronized boolean feed(MonitorParser parser, byte[] chunk, int count) {
    if (!isFinished) {
      parser.feed(chunk, 0, count);
    }
    return !isFinished;
  }

  private synchronized void finishParsing(MonitorParser parser, boolean isTruncated) {
    if (!isFinished) {
      parser.finish(isTruncated);
    }
  }
}
