package dev.skewscope.collectors.live.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.model.error.BadInputException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One server, as the user specified it.
 *
 * @param tls whether the URI requests TLS
 * @param sentinel whether the URI has a Sentinel scheme
 * @param sentinelMasters the master names to request from a Sentinel
 * @param database the database in the URI, or 0. Every database is scanned, whatever this is.
 */
public record TargetUri(
    Address address,
    Credentials credentials,
    boolean tls,
    boolean sentinel,
    List<String> sentinelMasters,
    int database) {
  private static final int SENTINEL_PORT = 26_379;
  private static final Pattern SCHEME_PATTERN =
      Pattern.compile("(?i)([a-z][a-z+-]*)://|(unix):(?=/)");
  private static final Pattern TCP_SCHEME_PATTERN =
      Pattern.compile("tcp|(?:redis|valkey)(s)?([+-]sentinel)?");
  private static final Pattern SOCKET_SCHEME_PATTERN =
      Pattern.compile("unix|(?:redis|valkey)[+-](?:socket|unix)");
  private static final Pattern LOCATION_PATTERN =
      Pattern.compile("([^/?#]*)(?:/([^?#]*))?(?:#(.*))?");
  private static final Pattern QUERY_START_PATTERN =
      Pattern.compile("\\?(?=(?:password|username|user|db|database|ssl|tls|timeout)=)");
  private static final Pattern UNESCAPED_PERCENT_PATTERN = Pattern.compile("%(?!\\p{XDigit}{2})");

  public static TargetUri of(Address address) {
    return new TargetUri(address, Credentials.NONE, false, false, List.of(), 0);
  }

  /**
   * A URI, {@code host:port} or a socket's path; hosts may be a list with commas. Java's and
   * Lettuce's URI parsers misread passwords that are not percent-encoded, and quote them in errors.
   *
   * @throws BadInputException with a message that quotes no part of the text
   */
  public static List<TargetUri> parse(String input) {
    String text = input.strip();
    Matcher prefix = SCHEME_PATTERN.matcher(text);
    boolean isUri = prefix.lookingAt();
    if (!isUri && (text.startsWith("/") || text.startsWith("./") || text.startsWith("../"))) {
      return List.of(of(Address.ofSocket(text)));
    }
    String scheme =
        isUri ? prefix.group(prefix.group(1) == null ? 2 : 1).toLowerCase(Locale.ROOT) : "tcp";
    String[] bodyAndQuery = splitQuery(isUri ? text.substring(prefix.end()) : text);
    Map<String, String> query = parseQuery(bodyAndQuery[1]);
    int atSignIndex = bodyAndQuery[0].lastIndexOf('@');
    String location = bodyAndQuery[0].substring(atSignIndex + 1);
    Credentials credentials =
        parseCredentials(bodyAndQuery[0].substring(0, Math.max(atSignIndex, 0)))
            .withDefaults(
                new Credentials(
                    query.getOrDefault("username", query.get("user")), query.get("password")));
    if (SOCKET_SCHEME_PATTERN.matcher(scheme).matches() && !location.isEmpty()) {
      return List.of(
          new TargetUri(
              Address.ofSocket(decode(location)), credentials, false, false, List.of(), 0));
    }
    Matcher schemeMatcher = TCP_SCHEME_PATTERN.matcher(scheme);
    if (!schemeMatcher.matches()) {
      throw createParseException(
          "its scheme must be redis://, rediss://, redis-sentinel:// or unix://");
    }
    boolean tls =
        schemeMatcher.group(1) != null
            || "true".equalsIgnoreCase(query.getOrDefault("ssl", query.get("tls")));
    return parseHosts(location, credentials, tls, schemeMatcher.group(2) != null);
  }

  private static List<TargetUri> parseHosts(
      String location, Credentials credentials, boolean tls, boolean sentinel) {
    Matcher parts = LOCATION_PATTERN.matcher(location);
    if (!parts.matches()) {
      throw createParseException("it contains a line break");
    }
    String path = Objects.requireNonNullElse(parts.group(2), "");
    String names = parts.group(3) == null ? path.replaceFirst("(^|/)\\d*$", "") : parts.group(3);
    if (!sentinel && !names.isEmpty()) {
      throw createParseException("only a database index may follow the port");
    }
    List<String> sentinelMasters = names.isEmpty() ? List.of() : List.of(decode(names).split(","));
    int database = path.matches("\\d{1,9}") ? Integer.parseInt(path) : 0;
    return Stream.of(parts.group(1).split(",", -1))
        .map(host -> parseAddress(host.strip(), sentinel ? SENTINEL_PORT : Address.DEFAULT_PORT))
        .map(address ->
            new TargetUri(address, credentials, tls, sentinel, sentinelMasters, database))
        .toList();
  }

  private static Address parseAddress(String host, int defaultPort) {
    return Address.parse(host, defaultPort)
        .orElseThrow(() ->
            createParseException(
                host.matches("[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*")
                    ? "an IPv6 address needs brackets, as in [::1]:6379"
                    : "it needs a host, and any port must be a number from 1 to 65535"));
  }

  // A question mark may be part of a password, and an at sign part of a query.
  private static String[] splitQuery(String text) {
    Matcher queryMatcher = QUERY_START_PATTERN.matcher(text);
    int start =
        queryMatcher.find() ? queryMatcher.start() : text.indexOf('?', text.lastIndexOf('@') + 1);
    if (start < 0) {
      return new String[] {text, ""};
    }
    int fragment = text.indexOf('#', start);
    boolean hasFragment = fragment > 0 && !text.substring(start).contains("password=");
    return new String[] {
      text.substring(0, start) + (hasFragment ? text.substring(fragment) : ""),
      text.substring(start + 1, hasFragment ? fragment : text.length())
    };
  }

  private static Map<String, String> parseQuery(String text) {
    Map<String, String> values = new HashMap<>();
    for (String pair : text.split("&")) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2 && !parts[1].isEmpty()) {
        values.put(parts[0], decode(parts[1]));
      }
    }
    return values;
  }

  /** As in redis-cli, a single word is the password. */
  private static Credentials parseCredentials(String text) {
    int colonIndex = text.indexOf(':');
    String password = text.substring(colonIndex + 1);
    return new Credentials(
        colonIndex > 0 ? decode(text.substring(0, colonIndex)) : null,
        password.isEmpty() ? null : decode(password));
  }

  /** Returns {@code text} unchanged if it has a percent sign that is not a valid escape. */
  private static String decode(String text) {
    return UNESCAPED_PERCENT_PATTERN.matcher(text).find()
        ? text
        : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static BadInputException createParseException(String reason) {
    return new BadInputException(
        "Invalid target: "
            + reason
            + ". Write it as host:6379 or redis://user:password@host:6379.");
  }
}
