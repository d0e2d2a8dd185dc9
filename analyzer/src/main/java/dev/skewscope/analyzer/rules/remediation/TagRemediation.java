package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandSpec;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.redis.KeySpec;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The remediation for a hash tag with too many keys. A sample cannot prove that no command uses
 * them together, so it never advises removing the tag.
 */
public final class TagRemediation {
  static final String FINER_TAG_ADVICE =
      "Give the keys a higher-cardinality hash tag, such as an order or user id, that still covers each script, transaction and multi-key command: those fail with CROSSSLOT across tags.";

  private TagRemediation() {}

  /** {@code tag} is null if only its slot is known. {@code balanceMetric} is for the plan. */
  public static RemediationBuilder addAdvice(
      RemediationBuilder remediation,
      NodeSnapshot node,
      @Nullable String tag,
      int slot,
      ShardMetric balanceMetric) {
    if (tag == null) {
      remediation
          .addAdvice("List the keys of slot " + slot + " to find their hash tag.")
          .addAdvice(FINER_TAG_ADVICE);
    } else {
      addGroupAdvice(remediation, KeyGroup.ofTag(node, tag), balanceMetric.isTraffic());
    }
    remediation.addTagListing(tag, slot);
    return remediation.canMoveSlots()
        ? remediation.addSlotMove("Until then, move other slots off the node.", balanceMetric)
        : remediation;
  }

  /** Names the library or the command that needs the keys of {@code group} in one slot. */
  static Optional<String> findJointUser(KeyGroup group) {
    return group
        .streamLayouts()
        .filter(LibraryLayout::requiresTag)
        .map(LibraryLayout::library)
        .findFirst()
        .or(() ->
            group.operations().stream()
                .flatMap(operation -> describeJointUse(operation).stream())
                .findFirst());
  }

  static String formatKeepTagAdvice(String jointUser) {
    return "Keep the hash tag: "
        + jointUser
        + " needs these keys in one slot, and fails with CROSSSLOT otherwise.";
  }

  private static void addGroupAdvice(
      RemediationBuilder remediation, KeyGroup group, boolean forTraffic) {

    PatternAdvice.findAdvice(group, forTraffic).ifPresent(remediation::addAdvice);
    Optional<String> jointUser = findJointUser(group);
    if (jointUser.isEmpty()) {
      remediation.addAdvice(FINER_TAG_ADVICE);
      return;
    }
    remediation.addAdvice(formatKeepTagAdvice(jointUser.get()));
    if (group.findLibraryAdvice(forTraffic).isEmpty()) {
      remediation.addAdvice(
          "To spread the load, partition the data into independent sets of keys, each with its own hash tag.");
    }
  }

  private static Optional<String> describeJointUse(CallStats.Operation operation) {
    if (operation.script() != null || operation.countFromScripts() > 0) {
      return Optional.of("a script");
    }
    CommandSpec spec = CommandCatalog.findSpec(operation.command());
    boolean alwaysHasSeveralKeys =
        spec != null
            && (CommandCatalog.hasTrait(operation.command(), CommandTrait.BATCH)
                || spec.firstKeyAccess() != spec.otherKeysAccess()
                || (spec.keySpec() instanceof KeySpec.RangeSpec range
                    && range.last() > range.first()));
    return alwaysHasSeveralKeys ? Optional.of(operation.command()) : Optional.empty();
  }
}
