package dev.skewscope.collectors.resp;

import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.text.KeyEscaping;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One client of CLIENT LIST.
 *
 * @param outputBytes its output buffer, {@code omem}
 * @param sharedBytes the part of that which refers to stored values and takes no memory itself
 * @param totalBytes all the memory that it holds, {@code tot-mem}
 * @param missingField a field that the client rules require and the line lacks, or null
 */
public record ClientListEntry(
    long id,
    String address,
    String name,
    String user,
    String flags,
    String lastCommand,
    @Nullable Long ageSeconds,
    long outputBytes,
    long sharedBytes,
    long totalBytes,
    @Nullable String missingField) {
  /**
   * Lists all clients, or those that match a {@code filter} such as {@code "ID", "7", "9"}. The
   * full list costs the server about a microsecond per client.
   */
  public static List<ClientListEntry> read(Connection connection, String... filter) {
    return parse(connection.call(AllowedCommand.CLIENT_LIST, filter).asString());
  }

  public static List<ClientListEntry> parse(String list) {
    // A unix socket's path in addr may contain spaces, so a field ends only before the next name.
    return list.lines()
        .map(line -> InfoReply.parsePairs(line.stripTrailing(), " (?=[\\w-]++=)"))
        .filter(fields -> fields.hasField("addr"))
        .map(ClientListEntry::of)
        .toList();
  }

  public boolean isOwnConnection(Endpoint endpoint) {
    return name.equals(Connection.CLIENT_NAME)
        || (name.isEmpty() && endpoint.isOwnClientAddress(address));
  }

  public ClientBufferStats.Kind getKind() {
    if (flags.contains("O")) {
      return ClientBufferStats.Kind.MONITOR;
    } else if (flags.contains("S")) {
      return ClientBufferStats.Kind.REPLICA;
    }
    return flags.contains("P") ? ClientBufferStats.Kind.SUBSCRIBER : ClientBufferStats.Kind.NORMAL;
  }

  private static ClientListEntry of(InfoReply fields) {
    // Kvrocks names the output buffer obuf.
    String outputField = fields.hasField("obuf") && !fields.hasField("omem") ? "obuf" : "omem";
    String flags = fields.getString("flags");
    long outputBytes = Math.max(0, fields.getLong(outputField));
    // Valkey has no omem-shared. There, a buffer with oll=0 consists only of references.
    long referencedBytes =
        fields.hasField("omem-shared") || !fields.getString("oll").equals("0")
            ? fields.getLong("omem-shared")
            : outputBytes;
    // A subscriber's or monitor's references point to messages, which nothing else keeps in memory.
    long sharedBytes = flags.matches(".*[OP].*") ? 0 : referencedBytes;
    return new ClientListEntry(
        fields.getLong("id"),
        KeyEscaping.toPrintable(fields.getString("addr")),
        KeyEscaping.toPrintable(fields.getString("name")),
        KeyEscaping.toPrintable(fields.getString("user")),
        flags,
        KeyEscaping.toPrintable(fields.getString("cmd")),
        fields.isInteger("age") ? fields.getLong("age") : null,
        outputBytes,
        Math.max(0, Math.min(sharedBytes, outputBytes)),
        fields.getLong("tot-mem"),
        Stream.of(outputField, "flags", "id")
            .filter(name -> !fields.hasField(name))
            .findFirst()
            .orElse(null));
  }
}
