package dev.skewscope.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.analyzer.watch.WatchEvent;
import dev.skewscope.analyzer.watch.WatchState;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.reports.text.TerminalStyle;
import dev.skewscope.reports.text.WatchEventText;
import dev.skewscope.reports.text.WatchNodeTable;
import dev.skewscope.reports.text.WatchScreen;
import java.io.IOError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jline.keymap.BindingReader;
import org.jline.keymap.KeyMap;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;
import org.jline.utils.Curses;
import org.jline.utils.Display;
import org.jline.utils.InfoCmp.Capability;
import org.jline.utils.NonBlockingReader;
import org.jspecify.annotations.Nullable;

/** Shows a {@link WatchSession} on the terminal's alternate screen, and reads the user's keys. */
public final class LiveView implements WatchListener {
  private static final int KEY_TIMEOUT_MILLIS = 100;
  private static final int PAGE_ROWS = 10;
  private static final int MAX_LISTED_REPORTS = 10;

  private enum Action {
    UP,
    DOWN,
    PAGE_UP,
    PAGE_DOWN,
    FIRST,
    LAST,
    SAMPLE,
    NEXT_METRIC,
    QUIT,
    IGNORE
  }

  private final Terminal terminal;
  private final ProcessContext context;
  private final Display display;
  private final Deque<WatchEvent> reportEvents = new ArrayDeque<>();
  private volatile @Nullable WatchState state;
  private @Nullable WatchState drawnState;
  private Size drawnSize = Size.of(0, 0);
  private NodeReading.Metric metric = NodeReading.Metric.COMMANDS;
  private @Nullable String selectedAddress;

  private LiveView(Terminal terminal, ProcessContext context) {
    this.terminal = terminal;
    this.context = context;
    display = new Display(terminal, true);
  }

  /** Empty unless standard input and output are a terminal that can position its cursor. */
  public static Optional<LiveView> open(ProcessContext context) {
    if (!context.outIsTty()) {
      return Optional.empty();
    }
    try {
      Terminal terminal =
          TerminalBuilder.builder()
              .system(true)
              .dumb(true)
              .encoding(UTF_8)
              .graphemeCluster(false)
              .build();
      if (terminal.getStringCapability(Capability.cursor_address) != null) {
        return Optional.of(new LiveView(terminal, context));
      }
      terminal.close();
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs {@code session} to its end, restores the terminal, and lists the latest reports. */
  public Verdict run(WatchSession session) {
    // On SIGTERM, JLine closes the terminal first, so this sequence is printed without it.
    String restoreSequence =
        formatCapabilities(
            Capability.keypad_local, Capability.cursor_normal, Capability.exit_ca_mode);
    CompletableFuture<Verdict> verdict = ParallelTasks.startTask(() -> session.run(this));
    try (terminal) {
      terminal.handle(
          Terminal.Signal.INT, _ -> context.cancellation().cancel("interrupted by Ctrl-C"));
      terminal.enterRawMode();
      // Ctrl-Z would leave the shell on the alternate screen.
      Attributes attributes = terminal.getAttributes();
      attributes.setControlChar(Attributes.ControlChar.VSUSP, 0);
      terminal.setAttributes(attributes);
      terminal
          .writer()
          .print(
              formatCapabilities(
                  Capability.enter_ca_mode, Capability.keypad_xmit, Capability.cursor_invisible));
      handleKeys(session, verdict);
    } catch (IOException | IOError | IllegalStateException _) {
      context.cancellation().cancel("the terminal was closed");
    } finally {
      context.out().print(restoreSequence);
      context.out().flush();
    }
    ParallelTasks.join(verdict);
    reportEvents.forEach(event -> context.out().println(WatchEventText.formatLine(event)));
    return verdict.join();
  }

  @Override
  public void onState(WatchState newState) {
    state = newState;
  }

  @Override
  public void onEvent(WatchEvent event) {
    if (event.event() == WatchEvent.Kind.REPORT || event.event() == WatchEvent.Kind.ERROR) {
      reportEvents.add(event);
      if (reportEvents.size() > MAX_LISTED_REPORTS) {
        reportEvents.remove();
      }
    }
  }

  private void handleKeys(WatchSession session, CompletableFuture<Verdict> verdict) {
    var reader = new BindingReader(terminal.reader());
    KeyMap<Action> keyMap = createKeyMap();
    while (!verdict.isDone() && !context.cancellation().isCancelled()) {
      WatchState current = state;
      int nextCharacter = reader.peekCharacter(KEY_TIMEOUT_MILLIS);
      Action action =
          switch (nextCharacter) {
            case NonBlockingReader.READ_EXPIRED -> null;
            case NonBlockingReader.EOF -> Action.QUIT;
            default -> reader.readBinding(keyMap, null, false);
          };
      if (action == Action.QUIT) {
        context.cancellation().cancel("the user quit");
      } else if (current != null) {
        if (action != null) {
          applyAction(action, current, session);
        }
        draw(current, action != null);
      }
    }
  }

  private void applyAction(Action action, WatchState current, WatchSession session) {
    List<String> addresses = listAddresses(current);
    int index = Math.max(0, addresses.indexOf(selectedAddress));
    switch (action) {
      case UP -> index--;
      case DOWN -> index++;
      case PAGE_UP -> index -= PAGE_ROWS;
      case PAGE_DOWN -> index += PAGE_ROWS;
      case FIRST -> index = 0;
      case LAST -> index = addresses.size();
      case SAMPLE -> session.requestNodeSample(addresses.get(index));
      case NEXT_METRIC -> {
        NodeReading.Metric[] metrics = NodeReading.Metric.values();
        metric = metrics[(metric.ordinal() + 1) % metrics.length];
        return;
      }
      case QUIT, IGNORE -> {
        return;
      }
    }
    selectedAddress = addresses.get(Math.clamp(index, 0, addresses.size() - 1));
  }

  private void draw(WatchState current, boolean force) {
    Size reportedSize = terminal.getSize();
    // A pseudo-terminal whose size was never set reports 0.
    Size size =
        reportedSize.getColumns() > 0 && reportedSize.getRows() > 0
            ? reportedSize
            : Size.of(80, 24);
    if (!size.equals(drawnSize)) {
      display.resize(size);
      display.clear();
    } else if (current.equals(drawnState) && !force) {
      return;
    }
    drawnSize = size;
    drawnState = current;
    // Until the user selects a node, the first one, which has the worst condition, is selected.
    List<String> addresses = listAddresses(current);
    String selected =
        selectedAddress != null && addresses.contains(selectedAddress)
            ? selectedAddress
            : addresses.getFirst();
    // The last column stays empty, since terminals differ in whether writing it wraps the line.
    int width = Math.max(1, size.getColumns() - 1);
    var screen =
        new WatchScreen(
            current, metric, selected, new TerminalStyle(context.isColorEnabled(), width));
    List<AttributedString> lines = new ArrayList<>();
    screen
        .render(size.getRows())
        .forEach(line -> lines.add(AttributedString.fromAnsi(line).columnSubSequence(0, width)));
    display.update(lines, 0);
  }

  private List<String> listAddresses(WatchState current) {
    return new WatchNodeTable(current, metric)
        .listNodes().stream().map(NodeSnapshot::getAddress).toList();
  }

  private KeyMap<Action> createKeyMap() {
    KeyMap<Action> keyMap = new KeyMap<>();
    keyMap.setNomatch(Action.IGNORE);
    keyMap.setUnicode(Action.IGNORE);
    keyMap.bind(Action.UP, "k", "\033[A", KeyMap.key(terminal, Capability.key_up));
    keyMap.bind(Action.DOWN, "j", "\033[B", KeyMap.key(terminal, Capability.key_down));
    keyMap.bind(Action.PAGE_UP, KeyMap.key(terminal, Capability.key_ppage));
    keyMap.bind(Action.PAGE_DOWN, KeyMap.key(terminal, Capability.key_npage));
    keyMap.bind(Action.FIRST, "g", KeyMap.key(terminal, Capability.key_home));
    keyMap.bind(Action.LAST, "G", KeyMap.key(terminal, Capability.key_end));
    keyMap.bind(Action.SAMPLE, "\r", "\n", "s");
    keyMap.bind(Action.NEXT_METRIC, "\t");
    keyMap.bind(Action.QUIT, "q", KeyMap.ctrl('C'));
    return keyMap;
  }

  private String formatCapabilities(Capability... capabilities) {
    return Stream.of(capabilities)
        .map(terminal::getStringCapability)
        .filter(Objects::nonNull)
        .map(Curses::tputs)
        .collect(Collectors.joining());
  }
}
