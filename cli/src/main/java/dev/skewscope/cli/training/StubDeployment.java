package dev.skewscope.cli.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.redis.HashSlots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A standalone server, or a cluster with every key on its first node. It implements only what
 * audit, watch and apply need to run to completion.
 */
final class StubDeployment implements AutoCloseable {
  private static final int KEY_COUNT = 100;
  private static final int KEY_BYTES = 100_000;

  private final List<StubServer> servers = new ArrayList<>();
  private final Map<String, Integer> nodesByKey = new TreeMap<>();
  private final int[] nodesBySlot = new int[HashSlots.COUNT];

  /** Each open slot of the first node, as CLUSTER NODES lists it. */
  private final Map<Integer, String> migratingSlots = new HashMap<>();

  private long commandCount;

  StubDeployment(int nodeCount) throws IOException {
    for (int index = 0; index < nodeCount; index++) {
      int node = index;
      servers.add(new StubServer(command -> executeCommand(node, command)));
    }
    Arrays.setAll(nodesBySlot, slot -> slot * nodeCount / HashSlots.COUNT);
    IntStream.range(0, KEY_COUNT)
        .mapToObj(index -> "user:" + index)
        .filter(key -> nodesBySlot[getSlot(key)] == 0)
        .forEach(key -> nodesByKey.put(key, 0));
  }

  String getAddress(int node) {
    return "127.0.0.1:" + servers.get(node).getPort();
  }

  @Override
  public void close() throws IOException {
    for (StubServer server : servers) {
      server.close();
    }
  }

  private synchronized @Nullable Object executeCommand(int node, List<String> command) {
    commandCount++;
    return switch (command.getFirst()) {
      case "AUTH", "SELECT", "READONLY", "MONITOR", "QUIT" -> "OK";
      case "PING" -> "PONG";
      case "INFO" -> formatInfo(node);
      case "CONFIG" -> List.of("maxmemory", "0");
      case "SLOWLOG", "COMMAND" -> List.of();
      case "CLIENT" -> executeClientCommand(command);
      case "CLUSTER" -> executeClusterCommand(node, command);
      case "DBSIZE" -> listKeys(node).size();
      case "SCAN" -> List.of("0", listKeys(node));
      case "TYPE" -> "string";
      case "MEMORY", "STRLEN" -> KEY_BYTES;
      case "PTTL" -> -1;
      case "OBJECT" -> command.get(1).equals("ENCODING") ? "raw" : 1;
      case "MIGRATE" -> {
        if (!command.contains("COPY")) {
          command.forEach(word -> nodesByKey.replace(word, 1));
        }
        yield "OK";
      }
      default -> null;
    };
  }

  private static Object executeClientCommand(List<String> command) {
    return switch (command.get(1)) {
      case "ID" -> 1;
      case "LIST" -> "id=2 addr=127.0.0.1:1 name=app age=1 flags=N oll=0 omem=0 cmd=get user=app\n";
      default -> "OK";
    };
  }

  private @Nullable Object executeClusterCommand(int node, List<String> command) {
    return switch (command.get(1)) {
      case "INFO" -> "cluster_state:ok\r\n";
      case "NODES" ->
          IntStream.range(0, servers.size())
              .mapToObj(peer -> formatNodeEntry(peer, peer == node))
              .collect(Collectors.joining());
      case "GETKEYSINSLOT" -> listKeysInSlot(node, command.get(2));
      case "COUNTKEYSINSLOT" -> listKeysInSlot(node, command.get(2)).size();
      case "SETSLOT" -> {
        int slot = Integer.parseInt(command.get(2));
        if (command.get(3).equals("MIGRATING")) {
          migratingSlots.put(slot, " [" + slot + "->-" + command.get(4) + "]");
        } else if (command.get(3).equals("NODE")) {
          migratingSlots.remove(slot);
          nodesBySlot[slot] = 1;
        }
        yield "OK";
      }
      default -> null;
    };
  }

  private String formatInfo(int node) {
    int keyCount = listKeys(node).size();
    return """
    redis_version:7.0.0
    run_id:%s
    uptime_in_seconds:1000
    connected_clients:2
    used_memory:%d
    used_memory_startup:0
    maxmemory:0
    maxmemory_policy:noeviction
    total_commands_processed:%d
    role:master
    used_cpu_sys:1.0
    used_cpu_user:1.0
    cmdstat_get:calls=1,usec=1,usec_per_call=1.00
    cluster_enabled:%d
    db0:keys=%d,expires=0,avg_ttl=0
    """
        .formatted(
            getNodeId(node),
            keyCount * KEY_BYTES,
            commandCount,
            servers.size() > 1 ? 1 : 0,
            keyCount)
        .replace("\n", "\r\n");
  }

  private String formatNodeEntry(int node, boolean isSelf) {
    StringBuilder entry =
        new StringBuilder(
            "%s %s@1 %smaster - 0 0 %d connected"
                .formatted(getNodeId(node), getAddress(node), isSelf ? "myself," : "", node + 1));
    for (int slot = 0; slot < HashSlots.COUNT; slot++) {
      if (nodesBySlot[slot] == node) {
        entry.append(' ').append(slot);
        while (slot + 1 < HashSlots.COUNT && nodesBySlot[slot + 1] == node) {
          slot++;
        }
        entry.append('-').append(slot);
      }
    }
    return entry + (isSelf && node == 0 ? String.join("", migratingSlots.values()) : "") + "\n";
  }

  private List<String> listKeys(int node) {
    return nodesByKey.entrySet().stream()
        .filter(entry -> entry.getValue() == node)
        .map(Map.Entry::getKey)
        .toList();
  }

  private List<String> listKeysInSlot(int node, String slot) {
    return listKeys(node).stream().filter(key -> getSlot(key) == Integer.parseInt(slot)).toList();
  }

  private static int getSlot(String key) {
    return HashSlots.of(key.getBytes(UTF_8));
  }

  private static String getNodeId(int node) {
    return String.valueOf(node + 1).repeat(40);
  }
}
