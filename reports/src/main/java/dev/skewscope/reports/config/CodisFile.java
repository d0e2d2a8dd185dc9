package dev.skewscope.reports.config;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.FileErrors;
import dev.skewscope.reports.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.databind.JsonNode;

/**
 * Reads the slot map that {@code codis-admin} prints: a list of slots with their servers, or slots
 * with their groups beside a list of groups. A slot that is being moved gets no owner.
 */
public final class CodisFile {
  private static final int SLOT_COUNT = ShardingAlgorithm.CODIS.createScheme(List.of()).points();
  private static final Set<String> MIGRATION_STATES = Set.of("prepared", "migrating");

  private final Path file;
  private final Map<Integer, String> primaryByGroup = new HashMap<>();
  private final Map<String, BitSet> slotsByPrimary = new LinkedHashMap<>();

  private CodisFile(Path file) {
    this.file = file;
  }

  public static ShardingScheme read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return new CodisFile(file).parseScheme(Json.MAPPER.readTree(in));
    } catch (JacksonIOException e) {
      throw FileErrors.createReadException(
          "Codis slot map", file, Objects.requireNonNull(e.getCause()));
    } catch (JacksonException e) {
      // The parser's message quotes the file, whose dashboard settings can contain a password.
      TokenStreamLocation location = e.getLocation();
      throw new BadInputException(
          file
              + (location == null ? "" : ", line " + location.getLineNr())
              + ": This is not valid JSON.");
    } catch (IOException e) {
      throw FileErrors.createReadException("Codis slot map", file, e);
    }
  }

  private ShardingScheme parseScheme(JsonNode document) {
    JsonNode root = document.has("stats") ? document.path("stats") : document;
    JsonNode groups = root.path("group");
    for (JsonNode group : groups.isArray() ? groups : groups.path("models")) {
      String primary = group.path("servers").path(0).path("server").asString("");
      primaryByGroup.put(group.path("id").asInt(0), primary);
      getOrCreateSlots(primary);
    }
    BitSet listedSlots = new BitSet();
    for (JsonNode slot : root.isArray() ? root : root.path("slots")) {
      int id = slot.path("id").asInt(-1);
      if (id < 0 || id >= SLOT_COUNT || listedSlots.get(id)) {
        throw createException(
            "Entry %d has no unique slot id from 0 to 1023.", listedSlots.cardinality() + 1);
      }
      listedSlots.set(id);
      assignSlot(id, slot);
    }
    slotsByPrimary.remove("");
    if (listedSlots.cardinality() < SLOT_COUNT || slotsByPrimary.isEmpty()) {
      throw createException(
          "It lists %d of 1,024 slots and %d servers. Save the whole output of"
              + " 'codis-admin --dashboard=ADDRESS --slots-status'.",
          listedSlots.cardinality(), slotsByPrimary.size());
    }
    return ShardingAlgorithm.CODIS.createScheme(
        slotsByPrimary.keySet().stream()
            .map(primary -> {
              String address = KeyEscaping.toPrintable(primary);
              return new ShardingScheme.Shard(
                  address,
                  address,
                  1,
                  EvenSlotAllocator.toSlotRanges(getOrCreateSlots(primary)),
                  "");
            })
            .toList());
  }

  private void assignSlot(int id, JsonNode slot) {
    if (slot.has("group_id")) {
      String state = slot.path("action").path("state").asString("");
      JsonNode group =
          state.equals("finished") ? slot.at("/action/target_id") : slot.path("group_id");
      getOrCreateSlots(getPrimary(group.asInt(0))).set(id, !MIGRATION_STATES.contains(state));
    } else {
      String source = slot.path("migrate_from").asString("");
      getOrCreateSlots(source);
      getOrCreateSlots(slot.path("backend_addr").asString("")).set(id, source.isEmpty());
    }
  }

  // Group 0 holds the slots that are offline.
  private String getPrimary(int group) {
    String primary = group == 0 ? "" : primaryByGroup.get(group);
    if (primary == null) {
      throw createException(
          "It has no server for group %d. Save the output of"
              + " 'codis-admin --dashboard=ADDRESS --slots-status' instead.",
          group);
    }
    return primary;
  }

  private BitSet getOrCreateSlots(String primary) {
    return slotsByPrimary.computeIfAbsent(primary, _ -> new BitSet());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private BadInputException createException(String format, Object... values) {
    return new BadInputException(file + " is not a Codis slot map. " + format.formatted(values));
  }
}
