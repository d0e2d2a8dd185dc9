package dev.skewscope.reports.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.KeyHash;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one pool of a {@code nutcracker.yml}. */
public final class TwemproxyFile {
  private static final Pattern SERVER_PATTERN =
      Pattern.compile(
          "(?:(?<path>/[^:]+)|(?<host>[^\\s/@]+):(?<port>\\d{1,5})):(?<weight>\\d{1,9})"
              + "(?: (?<name>[^ ]+))?");
  private static final int MEMCACHED_PORT = 11_211;

  private TwemproxyFile() {}

  /** If {@code poolName} is null, the file must have exactly one Redis pool. */
  public static TwemproxyPool read(Path file, @Nullable String poolName, boolean onArm) {
    YamlValue root = YamlValue.read(file, "twemproxy configuration");
    if (root == null) {
      throw new BadInputException(file + " is empty.");
    }
    YamlValue pool = selectPool(root, poolName);
    String distribution = parseEnumField(pool, "distribution", List.of("ketama", "modula"));
    String hash = parseEnumField(pool, "hash", KeyHash.TWEMPROXY_HASH_NAMES);
    ShardingScheme defaults =
        ShardingAlgorithm.fromName(distribution).createScheme(parseShards(pool));
    String password =
        pool.findField("redis_auth")
            .map(YamlValue::getRawText)
            .filter(text -> !text.isEmpty())
            .orElse(null);
    int database =
        pool.findField("redis_db")
            .map(index -> index.parseWith(TwemproxyFile::parseDatabase))
            .orElse(0);
    // Twemproxy sends SELECT before AUTH, so on a server that requires the password it stays in
    // database 0.
    boolean databaseIsKnown = password == null || database == 0;
    return new TwemproxyPool(
        new ShardingScheme(
            distribution,
            onArm ? hash + KeyHash.ARM_SUFFIX : hash,
            pool.findField("hash_tag")
                .map(tag -> tag.parseWith(TwemproxyFile::parseHashTag))
                .orElse(null),
            defaults.points(),
            databaseIsKnown ? database : null,
            defaults.shards()),
        password);
  }

  private static YamlValue selectPool(YamlValue root, @Nullable String name) {
    Map<String, YamlValue> pools = root.getFields();
    List<String> redisPools =
        pools.keySet().stream().filter(key -> isRedisPool(pools.get(key))).toList();
    String names = KeyEscaping.toPrintable(String.join(", ", redisPools));
    if (redisPools.isEmpty()) {
      throw new BadInputException(root.file() + " has no pool with 'redis: true'.");
    } else if (name == null && redisPools.size() > 1) {
      throw new BadInputException(
          "%s has several Redis pools. Choose one with --pool: %s.".formatted(root.file(), names));
    }
    String poolName = name == null ? redisPools.getFirst() : name;
    YamlValue pool = pools.get(poolName);
    if (pool == null || !redisPools.contains(poolName)) {
      throw new BadInputException(
          "%s has no Redis pool '%s'. It has: %s."
              .formatted(root.file(), KeyEscaping.toPrintable(poolName), names));
    }
    return pool;
  }

  private static boolean isRedisPool(@Nullable YamlValue pool) {
    return pool != null && parseEnumField(pool, "redis", List.of("false", "true")).equals("true");
  }

  /** Returns one of {@code allowedValues}, whose first element is the default. */
  private static String parseEnumField(YamlValue pool, String name, List<String> allowedValues) {
    YamlValue value = pool.findField(name).orElse(null);
    if (value == null) {
      return allowedValues.getFirst();
    } else if (allowedValues.contains(value.getText())) {
      return value.getText();
    }
    // A value of several words may have continued onto the next line, which can contain the
    // password.
    String word = KeyEscaping.toPrintable(value.getText().split("\\s", 2)[0]);
    throw value.createException(
        "'%s: %s' is not supported. Choose from %s."
            .formatted(name, word, String.join(", ", allowedValues)));
  }

  private static List<ShardingScheme.Shard> parseShards(YamlValue pool) {
    YamlValue servers =
        pool.findField("servers")
            .filter(list -> !list.getItems().isEmpty())
            .orElseThrow(() -> pool.createException("The pool has no servers."));
    List<ShardingScheme.Shard> shards = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (YamlValue server : servers.getItems()) {
      ShardingScheme.Shard shard = server.parseWith(TwemproxyFile::parseShard);
      if (!names.add(shard.name())) {
        throw server.createException("Two servers are named '" + shard.name() + "'.");
      }
      shards.add(shard);
    }
    return shards;
  }

  private static ShardingScheme.Shard parseShard(String line) {
    Matcher parts = SERVER_PATTERN.matcher(line);
    if (!parts.matches()) {
      throw new BadInputException(
          "expected 'host:port:weight' or '/socket:weight', then at most one space and a name.");
    }
    int weight = Integer.parseInt(parts.group("weight"));
    String address = parts.group("path");
    String name = address + ":";
    if (address == null) {
      String host = parts.group("host");
      int port = Integer.parseInt(parts.group("port"));
      if (port < 1 || port > 65_535) {
        throw new BadInputException("The port must be from 1 to 65535.");
      }
      address =
          (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
      name = port == MEMCACHED_PORT ? host : host + ":" + parts.group("port");
    }
    if (weight == 0) {
      throw new BadInputException("A server's weight must be at least 1.");
    }
    String explicitName = parts.group("name");
    return new ShardingScheme.Shard(
        KeyEscaping.escape((explicitName == null ? name : explicitName).getBytes(UTF_8)),
        KeyEscaping.toPrintable(address),
        weight);
  }

  private static String parseHashTag(String delimiters) {
    byte[] bytes = delimiters.getBytes(UTF_8);
    if (bytes.length != 2) {
      throw new BadInputException("expected two characters in quotes, such as \"{}\".");
    }
    return KeyEscaping.escape(bytes);
  }

  private static int parseDatabase(String number) {
    if (!number.matches("\\d{1,9}")) {
      throw new BadInputException("expected a database index.");
    }
    return Integer.parseInt(number);
  }
}
