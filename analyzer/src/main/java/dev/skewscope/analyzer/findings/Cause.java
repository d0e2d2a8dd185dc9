package dev.skewscope.analyzer.findings;

import dev.skewscope.model.text.Labelled;
import org.jspecify.annotations.Nullable;

/**
 * A part of a node's excess over an even share.
 *
 * @param amount in the unit of the finding's main metric
 * @param rule the rule whose finding has the details, about the same subject or else the same node
 */
public record Cause(
    Kind kind, @Nullable String subject, double share, double amount, @Nullable String rule) {
  public enum Kind implements Labelled {
    SLOT_COUNT,
    BIG_KEY,
    HASH_TAG,
    HOT_KEY,
    PATTERN,
    CLIENT_BUFFER,
    QUERY_BUFFER,
    EXPIRED_KEYS,
    COMMAND,
    SCRIPT,
    CHANNEL,
    OVERHEAD,
    UNEXPLAINED
  }
}
