package dev.skewscope.analyzer.redact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.pattern.ShapeCodec;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.text.KeyEscaping;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Replaces names with HMAC-SHA256 hashes, which are the same in every run with the same secret. It
 * keeps the reverse mapping, in memory only, so that a policy's plain names still match.
 */
public final class Redactor {
  private static final int HASH_BYTES = 8;
  private static final int WORD_LETTERS = 10;

  private static final Pattern HOST_AND_PORT_PATTERN = Pattern.compile("(\\[.*]|[^:]*)(:\\d+)");

  private final Mac mac;
  private final Map<String, String> plainNames = new HashMap<>();
  private final Map<String, String> plainWords = new HashMap<>();
  private final Map<String, String> redactedPatterns = new HashMap<>();

  public Redactor(String secret) {
    try {
      mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), mac.getAlgorithm()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has HMAC-SHA256.", e);
    }
  }

  /** Identifies the secret without disclosing it. */
  public String getId() {
    return HexFormat.of().formatHex(computeHmac("id", ""), 0, HASH_BYTES);
  }

  /** Patterns cannot be inferred from hashes, so each shape becomes its pattern first. */
  public Snapshot redact(Snapshot plainSnapshot, List<String> customPatterns) {
    Snapshot rewrittenSnapshot =
        SnapshotNameRewriter.rewrite(
            plainSnapshot, this, PatternIndex.infer(plainSnapshot, customPatterns));
    SnapshotMetadata metadata = rewrittenSnapshot.provenance();
    return new Snapshot(
        new SnapshotMetadata(
            metadata.toolVersion(),
            metadata.startedAt(),
            metadata.endedAt(),
            metadata.parts(),
            metadata.partCount(),
            metadata.pinnedPatterns(),
            getId(),
            metadata.deployment(),
            metadata.connection()),
        rewrittenSnapshot.layout(),
        rewrittenSnapshot.nodes(),
        rewrittenSnapshot.incident());
  }

  /** Redacts word by word, so that related patterns keep their common parts. */
  public String redactPattern(String plainText) {
    return redactedPatterns.computeIfAbsent(
        plainText, shape -> ShapeCodec.mapWords(shape, this::redactWord));
  }

  /** Returns the plain name or pattern that this redactor mapped to {@code redactedText}. */
  public String unredact(String redactedText) {
    String name = plainNames.get(redactedText);
    return name != null
        ? name
        : ShapeCodec.mapWords(redactedText, word -> plainWords.getOrDefault(word, word));
  }

  /** Keeps the port, so that a host has the same hash with and without one. */
  String redactClientAddress(String address) {
    if (address.isEmpty() || address.equals("lua")) {
      return address;
    }
    Matcher parts = HOST_AND_PORT_PATTERN.matcher(address);
    boolean hasPort = parts.matches();
    String host = (hasPort ? parts.group(1) : address).replaceAll("[\\[\\]]", "");
    String redacted = redactName("host", host) + (hasPort ? parts.group(2) : "");
    plainNames.put(redacted, address);
    return redacted;
  }

  String redactName(String kind, String plainText) {
    String redactedText =
        kind + "-" + HexFormat.of().formatHex(computeHmac(kind, plainText), 0, HASH_BYTES);
    plainNames.put(redactedText, plainText);
    return redactedText;
  }

  /** Uses letters only, since pattern inference would classify a hash with digits as an id. */
  private String redactWord(String plainText) {
    byte[] hash = computeHmac("word", plainText);
    StringBuilder redactedText = new StringBuilder();
    for (int index = 0; index < WORD_LETTERS; index++) {
      redactedText.append((char) ('a' + (hash[index] & 0xFF) % 26));
    }
    plainWords.put(redactedText.toString(), plainText);
    return redactedText.toString();
  }

  private byte[] computeHmac(String kind, String plainText) {
    mac.update((kind + ":").getBytes(UTF_8));
    return mac.doFinal(KeyEscaping.unescape(plainText));
  }
}
