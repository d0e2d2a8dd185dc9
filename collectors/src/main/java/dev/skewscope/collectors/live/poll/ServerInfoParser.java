package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Builds a {@link ServerInfo} from INFO and CONFIG GET. */
public final class ServerInfoParser {
  /** Requested by name, never by pattern, so that the server never sends a password. */
  private static final List<String> SETTINGS =
      List.of(
          """
          maxmemory maxmemory-policy maxmemory-samples maxmemory-clients client-output-buffer-limit
          appendonly appendfsync save activedefrag io-threads timeout maxclients min-replicas-to-write
          cluster-require-full-coverage cluster-node-timeout notify-keyspace-events
          lazyfree-lazy-eviction lazyfree-lazy-expire lazyfree-lazy-user-del set-max-intset-entries
          hash-max-listpack-entries hash-max-listpack-value zset-max-listpack-entries
          hash-max-ziplist-entries hash-max-ziplist-value zset-max-ziplist-entries\
          """
              .split("\\s+"));

  private static final Pattern IDENTIFIER_FIELD_PATTERN =
      Pattern.compile("redis_git_sha1|.*_id|.*replid2?");
  private static final Pattern DATABASE_PATTERN = Pattern.compile("db(\\d{1,9})");

  /** Lengths only. A {@code _sizes} field of any type but strings is a histogram of bytes. */
  private static final Pattern KEY_SIZES_PATTERN =
      Pattern.compile("db(\\d{1,9})_distrib_(hash|[a-z]+?)(?:es|s)?_(?:items|(?<=strings_)sizes)");

  private static final Pattern BUCKET_PATTERN = Pattern.compile("(\\d{1,4})([KMGT]?)");

  private ServerInfoParser() {}

  static Map<String, String> readSettings(Connection connection) {
    // The first is sent alone, so that a refusal adds only one entry to the ACL log.
    List<RespValue> replies = new ArrayList<>();
    replies.add(connection.call(AllowedCommand.CONFIG_GET, SETTINGS.getFirst()));
    CommandBatch batch = new CommandBatch();
    SETTINGS.stream().skip(1).forEach(name -> batch.add(AllowedCommand.CONFIG_GET, name));
    connection.send(batch);
    for (int replyIndex = 0; replyIndex < batch.size(); replyIndex++) {
      replies.add(connection.getReplyReader().read());
    }
    Map<String, String> settings = new TreeMap<>();
    for (int index = 0; index < replies.size(); index++) {
      String name = SETTINGS.get(index);
      RespValue value = replies.get(index).isError() ? null : replies.get(index).asMap().get(name);
      // Newer servers still accept the old names, which would duplicate a setting.
      boolean alias =
          name.contains("ziplist") && settings.containsKey(name.replace("ziplist", "listpack"));
      if (value != null && !alias) {
        settings.put(name, value.isNil() ? "" : KeyEscaping.toPrintable(value.asString()));
      }
    }
    return settings;
  }

  static Map<String, Long> parseIntegerFields(InfoReply info) {
    Map<String, Long> infoFields = new TreeMap<>();
    info.fields().keySet().stream()
        .filter(name -> info.isInteger(name) && !IDENTIFIER_FIELD_PATTERN.matcher(name).matches())
        .forEach(name -> infoFields.put(name, info.getLong(name)));
    return infoFields;
  }

  static ServerInfo createServerInfo(
      InfoReply info,
      Map<String, Long> infoFields,
      Map<String, String> config,
      List<ServerInfo.SlowCall> slowCalls) {
    Map<String, String> settings = new TreeMap<>(config);
    for (String field : List.of("maxmemory", "maxmemory_policy", "maxclients")) {
      if (info.hasField(field)) {
        settings.putIfAbsent(field.replace('_', '-'), info.getString(field));
      }
    }
    List<ServerInfo.Database> databases = new ArrayList<>();
    List<ServerInfo.KeySizes> keySizes = new ArrayList<>();
    for (String field : info.fields().keySet()) {
      Matcher database = DATABASE_PATTERN.matcher(field);
      Matcher sizes = KEY_SIZES_PATTERN.matcher(field);
      if (database.matches()) {
        InfoReply row = info.getSubfields(field);
        int index = Integer.parseInt(database.group(1));
        databases.add(new ServerInfo.Database(index, row.getLong("keys"), row.getLong("expires")));
      } else if (sizes.matches()) {
        int index = Integer.parseInt(sizes.group(1));
        keySizes.add(
            new ServerInfo.KeySizes(index, sizes.group(2), parseBuckets(info.getSubfields(field))));
      }
    }
    return new ServerInfo(
        info.getVersion().product(),
        info.getVersion().text(),
        infoFields,
        settings,
        info.hasKeyCounts() ? databases : null,
        keySizes,
        slowCalls,
        parseReplicaLinks(info));
  }

  /** An upper bound on the length of any string, from INFO keysizes; 0 without that section. */
  public static long getMaxStringBytes(InfoReply info) {
    return info.fields().keySet().stream()
        .filter(field -> field.endsWith("_distrib_strings_sizes"))
        .flatMap(field -> parseBuckets(info.getSubfields(field)).stream())
        .mapToLong(bucket -> 2 * bucket.from())
        .max()
        .orElse(0);
  }

  private static List<HistogramBucket> parseBuckets(InfoReply row) {
    List<HistogramBucket> buckets = new ArrayList<>();
    for (String lowerBound : row.fields().keySet()) {
      Matcher size = BUCKET_PATTERN.matcher(lowerBound);
      if (size.matches()) {
        int power = size.group(2).isEmpty() ? 0 : "KMGT".indexOf(size.group(2)) + 1;
        buckets.add(
            new HistogramBucket(
                Long.parseLong(size.group(1)) << (10 * power), row.getLong(lowerBound)));
      }
    }
    return buckets;
  }

  /** Omits clients that announce no port, such as backup tools. */
  private static @Nullable List<ServerInfo.ReplicaLink> parseReplicaLinks(InfoReply info) {
    if (!info.isInteger("master_repl_offset")) {
      return null;
    }
    long offset = info.getLong("master_repl_offset");
    return info.getReplicaRows().stream()
        .flatMap(row ->
            Address.of(row.getString("ip"), row.getLong("port")).stream()
                .map(address ->
                    new ServerInfo.ReplicaLink(
                        address.toString(),
                        !row.hasField("state") || row.getString("state").equals("online"),
                        row.isInteger("offset") ? Math.max(0, offset - row.getLong("offset")) : 0,
                        Math.max(0, row.getLong("lag")))))
        .toList();
  }
}
