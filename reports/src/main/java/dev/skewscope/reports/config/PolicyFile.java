package dev.skewscope.reports.config;

import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.gate.FailOn;
import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.gate.Suppression;
import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.budget.Budget;
import dev.skewscope.analyzer.rules.engine.RulePolicy;
import dev.skewscope.analyzer.rules.engine.RulePolicy.KeyOverride;
import dev.skewscope.analyzer.rules.engine.RulePolicy.RuleSettings;
import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.Unit;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a policy. An unknown field is an error, since a typo must not loosen a gate. */
public final class PolicyFile {

  private static final List<String> SECTIONS =
      List.of("fail-on", "rules", "budgets", "require-evidence", "patterns", "suppressions");
  private static final Pattern DATE_PATTERN =
      Pattern.compile("(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)");

  private final Map<String, RuleDescriptor> rules = new LinkedHashMap<>();

  private PolicyFile() {
    RuleRegistry.ALL.forEach(rule -> rules.put(rule.getId(), rule.getDescriptor()));
  }

  public static Policy read(Path file) {
    YamlValue root = YamlValue.read(file, "policy");
    return root == null ? Policy.DEFAULT : new PolicyFile().parsePolicy(root);
  }

  private Policy parsePolicy(YamlValue root) {
    Map<String, YamlValue> sections = root.getFields("field", SECTIONS);
    Map<String, RulePolicy> rulePolicies = new HashMap<>();
    findField(sections, "rules")
        .map(section -> section.getFields("rule", rules.keySet()))
        .orElse(Map.of())
        .forEach((id, field) ->
            rulePolicies.put(id, parseRulePolicy(Objects.requireNonNull(rules.get(id)), field)));
    List<Budget> budgets =
        findField(sections, "budgets").map(YamlValue::getFields).orElse(Map.of()).values().stream()
            .map(PolicyFile::parseBudget)
            .toList();
    List<String> ruleIds = new ArrayList<>(rules.keySet());
    budgets.forEach(budget -> ruleIds.add(budget.getId()));
    return new Policy(
        findField(sections, "fail-on")
            .map(field -> field.parseEnum(FailOn.values()))
            .orElse(Policy.DEFAULT.failOn()),
        rulePolicies,
        budgets,
        getItems(sections, "require-evidence").stream()
            .map(item -> parseRequiredRuleId(item, ruleIds, rulePolicies))
            .toList(),
        getItems(sections, "patterns").stream().map(item -> parseGlob(item).getText()).toList(),
        getItems(sections, "suppressions").stream()
            .map(item -> parseSuppression(item, ruleIds))
            .toList());
  }

  private static RulePolicy parseRulePolicy(RuleDescriptor rule, YamlValue field) {
    if (field.isText()) {
      return new RulePolicy(new RuleSettings(field.parseBoolean(), null, Map.of()), List.of());
    }
    boolean supportsKeyOverrides =
        List.of(SubjectKind.KEY, SubjectKind.PATTERN, SubjectKind.TAG).contains(rule.subjectKind());
    YamlValue overrides = field.getFields().get("overrides");
    if (overrides != null && !supportsKeyOverrides) {
      throw overrides.createException(
          "%s is about a %s, so it takes no overrides by key. Use a suppression."
              .formatted(rule.id(), rule.subjectKind().getLabel()));
    }
    Map<String, YamlValue> fields =
        getTunableFields(rule, field, supportsKeyOverrides ? List.of("overrides") : List.of());
    List<KeyOverride> keyOverrides = new ArrayList<>();
    for (YamlValue item : getItems(fields, "overrides")) {
      Map<String, YamlValue> overrideFields = getTunableFields(rule, item, List.of("keys"));
      for (YamlValue keys :
          item.getRequiredField(overrideFields, "an override", "keys").getItems()) {
        keyOverrides.add(new KeyOverride(parseGlob(keys), parseTuning(rule, overrideFields)));
      }
    }
    return new RulePolicy(parseTuning(rule, fields), keyOverrides);
  }

  private static Map<String, YamlValue> getTunableFields(
      RuleDescriptor rule, YamlValue field, List<String> extraNames) {
    List<String> validNames = new ArrayList<>(List.of("enabled", "severity"));
    rule.thresholds().forEach(threshold -> validNames.add(threshold.name()));
    validNames.addAll(extraNames);
    return field.getFields(rule.id() + " field", validNames);
  }

  private static RuleSettings parseTuning(RuleDescriptor rule, Map<String, YamlValue> fields) {
    Map<String, Double> thresholds = new HashMap<>();
    for (ThresholdDefinition threshold : rule.thresholds()) {
      findField(fields, threshold.name())
          .ifPresent(
              field -> thresholds.put(threshold.name(), parseQuantity(field, threshold.unit())));
    }
    YamlValue severity = fields.get("severity");
    // Accept "severity: off", which is common in linter configurations.
    if (severity != null && severity.getText().equalsIgnoreCase("off")) {
      return new RuleSettings(false, null, thresholds);
    }
    return new RuleSettings(
        findField(fields, "enabled").map(YamlValue::parseBoolean).orElse(null),
        severity == null ? null : severity.parseEnum(Severity.values()),
        thresholds);
  }

  private static Budget parseBudget(YamlValue field) {
    if (!field.name().matches("[A-Za-z0-9][\\w.-]{0,63}")) {
      throw field.createException("a budget's name is up to 64 letters, digits, dots and hyphens.");
    }
    List<String> limits =
        Arrays.stream(Budget.LimitType.values()).map(Budget.LimitType::getLabel).toList();
    List<String> validNames = new ArrayList<>(limits);
    validNames.addAll(List.of("keys", "severity"));
    Map<String, YamlValue> fields = field.getFields("budget field", validNames);
    List<String> presentLimits = limits.stream().filter(fields::containsKey).toList();
    if (presentLimits.size() != 1) {
      throw field.createException("a budget has exactly one of " + String.join(", ", limits) + ".");
    }
    Budget.LimitType limit = Budget.LimitType.values()[limits.indexOf(presentLimits.getFirst())];
    YamlValue keys = fields.get("keys");
    if (keys != null && !limit.acceptsKeyPattern()) {
      throw keys.createException(
          limit.getLabel() + " is about whole nodes, so it takes no 'keys'.");
    }
    return new Budget(
        field.name(),
        limit,
        parseQuantity(
            field.getRequiredField(fields, "a budget", limit.getLabel()), limit.getUnit()),
        keys == null ? null : parseGlob(keys),
        findField(fields, "severity")
            .map(severityField -> severityField.parseEnum(Severity.values()))
            .orElse(Severity.CRITICAL));
  }

  private static String parseRequiredRuleId(
      YamlValue item, List<String> ruleIds, Map<String, RulePolicy> rules) {
    String id = item.requireOneOf("rule", item.getText(), ruleIds);
    RulePolicy rule = rules.get(id);
    if (rule != null && rule.isDisabled()) {
      throw item.createException(id + " is disabled, so require-evidence cannot name it.");
    }
    return id;
  }

  private static Policy.SuppressionEntry parseSuppression(YamlValue item, List<String> ruleIds) {
    String ownerDescription = "a suppression";
    Map<String, YamlValue> fields =
        item.getFields("suppression field", List.of("rule", "subject", "reason", "expires"));
    YamlValue rule = item.getRequiredField(fields, ownerDescription, "rule");
    return new Policy.SuppressionEntry(
        item.line(),
        new Suppression(
            rule.requireOneOf("rule", rule.getText(), ruleIds),
            KeyEscaping.toPrintable(
                item.getRequiredField(fields, ownerDescription, "subject").getText()),
            KeyEscaping.toPrintable(
                item.getRequiredField(fields, ownerDescription, "reason")
                    .getText()
                    .strip()
                    .replaceAll("\\s+", " ")),
            item.getRequiredField(fields, ownerDescription, "expires")
                .parseWith(PolicyFile::parseDate)));
  }

  /** The year comes first, since 01/02/2027 is ambiguous. */
  private static LocalDate parseDate(String text) {
    Matcher matcher = DATE_PATTERN.matcher(text.strip());
    String message = "'" + text + "' is not a date of the form YYYY-MM-DD, such as 2027-03-31.";
    if (!matcher.matches()) {
      throw new BadInputException(message);
    }
    try {
      return LocalDate.of(
          Integer.parseInt(matcher.group(1)),
          Integer.parseInt(matcher.group(2)),
          Integer.parseInt(matcher.group(3)));
    } catch (DateTimeException e) {
      throw new BadInputException(message, e);
    }
  }

  private static double parseQuantity(YamlValue field, Unit unit) {
    return field.parseWith(text -> QuantityParser.parse(unit, text));
  }

  private static Glob parseGlob(YamlValue field) {
    return field.parseWith(text -> Glob.of(KeyEscaping.toPrintable(text)));
  }

  private static Optional<YamlValue> findField(Map<String, YamlValue> fields, String name) {
    return Optional.ofNullable(fields.get(name));
  }

  private static List<YamlValue> getItems(Map<String, YamlValue> fields, String name) {
    return findField(fields, name).map(YamlValue::getItems).orElse(List.of());
  }
}
