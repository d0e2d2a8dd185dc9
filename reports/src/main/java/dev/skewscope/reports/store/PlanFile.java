package dev.skewscope.reports.store;

import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.analyzer.rebalance.RebalancePlan.NodeLoad;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.reports.files.FileErrors;
import dev.skewscope.reports.json.Json;
import dev.skewscope.reports.json.PlanJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** Reads and validates a {@code plan.json}. */
public final class PlanFile {
  private PlanFile() {}

  /** {@code path} is the file or its directory. */
  public static RebalancePlan read(Path path) {
    Path file = Files.isDirectory(path) ? path.resolve("plan.json") : path;
    try (InputStream in = Files.newInputStream(file)) {
      if (!(Json.MAPPER.readTree(in) instanceof ObjectNode document) || !document.has("moves")) {
        throw createInvalidException(file, "it has no moves");
      } else if (document.path("schemaVersion").asInt(0) != PlanJson.SCHEMA_VERSION) {
        throw createInvalidException(file, "its schemaVersion is not " + PlanJson.SCHEMA_VERSION);
      }
      document.remove("schemaVersion");
      RebalancePlan plan = Json.MAPPER.treeToValue(document, RebalancePlan.class);
      validate(file, plan);
      return plan;
    } catch (JacksonException e) {
      throw createInvalidException(
          file,
          e.getPath().isEmpty()
              ? "it is not valid JSON"
              : Json.formatJsonPath(e) + " is missing or invalid");
    } catch (IOException e) {
      throw FileErrors.createReadException("plan", file, e);
    }
  }

  private static void validate(Path file, RebalancePlan plan) {
    List<NodeIdentity> primaries = Objects.requireNonNullElse(plan.primaries(), List.of());
    if (Stream.of(plan.moves(), plan.before(), plan.predicted(), primaries)
        .flatMap(List::stream)
        .anyMatch(Objects::isNull)) {
      throw createInvalidException(file, "one of its lists contains null");
    }
    Set<String> addresses =
        plan.before().stream().map(NodeLoad::address).collect(Collectors.toSet());
    Set<Integer> slots = new HashSet<>();
    for (Move move : plan.moves()) {
      if (!isSlot(move.slot()) || !slots.add(move.slot())) {
        throw createInvalidException(
            file, "slot " + move.slot() + " is out of range, or moves twice");
      } else if (move.from().equals(move.to())
          || !addresses.containsAll(List.of(move.from(), move.to()))) {
        throw createInvalidException(
            file, "slot " + move.slot() + " does not move between two of its nodes");
      } else if (move.keys() < 0 || move.bytes() < 0 || move.largestKeyBytes() < 0) {
        throw createInvalidException(file, "slot " + move.slot() + " has a negative size");
      }
    }
    for (NodeIdentity node : primaries) {
      if (node.id() == null
          || node.slots().stream()
              .anyMatch(
                  range -> !isSlot(range.first()) || !isSlot(range.last()) || range.size() < 1)) {
        throw createInvalidException(file, "a primary has no id, or an invalid slot range");
      }
    }
  }

  private static boolean isSlot(int number) {
    return number >= 0 && number < HashSlots.COUNT;
  }

  private static BadInputException createInvalidException(Path file, String reason) {
    return new BadInputException(
        file + " is not a plan.json that this version can apply: " + reason + ".");
  }
}
