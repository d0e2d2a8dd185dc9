package dev.skewscope.collectors.live.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.monitorlog.RecordingMonitorListener;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.redis.KeyAccessType;
import dev.skewscope.model.redis.KeySpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Compares the built-in table with the COMMAND output of the server under test. */
class CommandTableIT {
  private static final Set<String> KEYLESS_ROUTED_COMMANDS =
      Set.of("SPUBLISH", "SSUBSCRIBE", "SUNSUBSCRIBE", "CLUSTERSCAN");

  /** Pseudo-commands that guard against HTTP requests, and that MONITOR never shows. */
  private static final Set<String> NOT_IN_MONITOR = Set.of("HOST:", "POST");

  /** Flagged as writes for an option that they may have. */
  private static final Set<String> WRITE_ONLY_WITH_STORE =
      Set.of("SORT", "GEORADIUS", "GEORADIUSBYMEMBER");

  private static final List<String> MOVABLE_KEY_EXAMPLES =
      List.of(
          "EVAL s 2 a b c",
          "EVALSHA s 1 a b",
          "FCALL f 2 a b c",
          "EVAL_RO s 1 a b",
          "EVALSHA_RO s 1 a b",
          "FCALL_RO f 1 a b",
          "BLMPOP 1 2 a b LEFT",
          "BZMPOP 1 2 a b MIN",
          "LMPOP 2 a b LEFT",
          "ZMPOP 1 a MIN",
          "SINTERCARD 2 a b LIMIT 1",
          "ZUNION 2 a b WITHSCORES",
          "ZINTER 2 a b WITHSCORES",
          "ZDIFF 2 a b WITHSCORES",
          "ZINTERCARD 2 a b LIMIT 1",
          "MSETEX 2 a 1 b 2 EX 5",
          "ZUNIONSTORE d 2 a b WEIGHTS 1 2",
          "ZINTERSTORE d 2 a b WEIGHTS 1 2",
          "ZDIFFSTORE d 2 a b",
          "XREAD COUNT 1 streams a b 0 0",
          "XREADGROUP GROUP g c NOACK STREAMS a b > >",
          "SORT a BY store GET store STORE d",
          "SORT_RO a GET b",
          "GEORADIUS a 1 2 3 km STORE d",
          "GEORADIUSBYMEMBER a m 3 km STOREDIST d",
          "MIGRATE h 1 a 0 5",
          "MIGRATE h 1  0 5 COPY KEYS a b",
          "MEMORY USAGE a SAMPLES 5",
          "STRALGO LCS KEYS a b LEN");

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final TestServer node = env.startServer();

  @Test
  void matchesServerKeySpecsForEveryCommand() {
    Map<String, List<String>> examples =
        MOVABLE_KEY_EXAMPLES.stream().collect(Collectors.groupingBy(call -> call.split(" ")[0]));
    List<List<?>> commands = flattenCommands(node.call("COMMAND")).toList();
    assertThat(commands).hasSizeGreaterThan(200);
    for (List<?> command : commands) {
      String name = decodeString(command.get(0)).toUpperCase(Locale.ROOT);
      List<String> flags =
          ((List<?>) command.get(2)).stream().map(CommandTableIT::decodeString).toList();
      if (NOT_IN_MONITOR.contains(name)) {
        continue;
      }
      CommandTable table = CommandTable.createWithBuiltIns();
      table.find(name.split("\\|")[0]);
      assertThat(table.hasUnknownCommands()).as(name).isFalse();
      if (flags.contains("movablekeys")) {
        assertThat(examples).containsKey(name);
        examples.get(name).forEach(call -> assertMovableKeys(call.split(" "), flags));
      } else {
        assertFixedKeys(name, command, flags);
      }
    }
  }

  @Test
  void registersUnknownCommandsAndKeepsBuiltIns() {
    CommandTable table = CommandTable.createWithBuiltIns();
    int id = table.find("cl.throttle").command().id();
    assertThat(table.hasUnknownCommands()).isTrue();
    table.register("cl.throttle", 1, 1, 1, true);
    table.register("spublish", 1, 1, 1, false);
    assertThat(table.hasUnknownCommands()).isFalse();
    assertThat(table.find("CL.THROTTLE").command().id()).isEqualTo(id);
    assertThat(table.find("CL.THROTTLE").keySpec()).isEqualTo(new KeySpec.RangeSpec(1, 1, 1));
    assertThat(table.find("spublish").keySpec()).isEqualTo(KeySpec.NONE);
  }

  private void assertMovableKeys(String[] call, List<String> flags) {
    Object[] request = Stream.concat(Stream.of("COMMAND", "GETKEYS"), Stream.of(call)).toArray();
    List<String> keys =
        ((List<?>) node.call(request)).stream().map(CommandTableIT::decodeString).toList();
    if (call[0].equals("SORT_RO") && keys.isEmpty()) {
      // Redis before 7.0.13 and 7.2.1 reports no key for SORT_RO (CVE-2023-41053).
      keys = List.of(call[1]);
    }
    RecordingMonitorListener.ParsedCommand command = RecordingMonitorListener.call((Object[]) call);
    assertThat(command.keys()).as(call[0]).containsExactlyInAnyOrderElementsOf(keys);
    assertWriteFlag(command, flags);
  }

  private static void assertFixedKeys(String name, List<?> command, List<String> flags) {
    List<String> arguments = new ArrayList<>(List.of(name.split("\\|")));
    long arity = (Long) command.get(1);
    long first = (Long) command.get(3);
    long last = (Long) command.get(4);
    long step = (Long) command.get(5);
    while (arguments.size() < (arity > 0 ? arity : 4 - arity)) {
      arguments.add("a" + arguments.size());
    }
    boolean container = command.size() > 9 && !((List<?>) command.get(9)).isEmpty();
    if (container) {
      return;
    }
    long end = last < 0 ? arguments.size() + last : last;
    RecordingMonitorListener.ParsedCommand line =
        RecordingMonitorListener.call(arguments.toArray());
    assertThat(line.keys())
        .as(name)
        .isEqualTo(
            IntStream.range(1, arguments.size())
                .filter(index ->
                    first > 0 && index >= first && index <= end && (index - first) % step == 0)
                .filter(_ -> !KEYLESS_ROUTED_COMMANDS.contains(name))
                .mapToObj(arguments::get)
                .toList());
    assertWriteFlag(line, flags);
  }

  private static void assertWriteFlag(
      RecordingMonitorListener.ParsedCommand command, List<String> flags) {
    if (!command.keys().isEmpty() && !WRITE_ONLY_WITH_STORE.contains(command.command())) {
      assertThat(command.accesses().stream().anyMatch(KeyAccessType::isWrite))
          .as(command.command())
          .isEqualTo(flags.contains("write"));
    }
  }

  /** Commands and their subcommands. */
  private static Stream<List<?>> flattenCommands(Object commands) {
    return ((List<?>) commands)
        .stream()
            .<List<?>>map(command -> (List<?>) command)
            .flatMap(command ->
                Stream.concat(
                    Stream.<List<?>>of(command),
                    command.size() > 9 ? flattenCommands(command.get(9)) : Stream.empty()));
  }

  private static String decodeString(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }
}
