package dev.skewscope.model.redis;

import dev.skewscope.model.text.TextResources;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each built-in command does: its key positions, access types, traits and alternative. All of
 * it is defined in {@code commands.txt}. Names are in upper case, without a subcommand. {@link
 * CommandTable} looks up the raw names in an event stream without allocating.
 */
public final class CommandCatalog {
  private static final String DEFAULT_ALTERNATIVE =
      "Read it in bounded ranges of a few hundred elements.";

  private static final Map<CommandTrait, Set<String>> NAMES_BY_TRAIT =
      new EnumMap<>(CommandTrait.class);
  private static final Map<String, CommandSpec> SPECS = new LinkedHashMap<>();
  private static final Map<String, CommandId.Role> ROLES = new HashMap<>();
  private static final Map<String, String> ALTERNATIVES = new HashMap<>();

  static {
    TextResources.readText(CommandCatalog.class, "commands.txt")
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .forEach(CommandCatalog::parseLine);
  }

  private CommandCatalog() {}

  /** Returns null if {@code name} is not a built-in command. */
  public static @Nullable CommandSpec findSpec(String name) {
    return SPECS.get(name);
  }

  public static boolean hasTrait(String name, CommandTrait trait) {
    return NAMES_BY_TRAIT.getOrDefault(trait, Set.of()).contains(name);
  }

  /** The sum of the {@code valuesByName} whose commands have {@code trait}. */
  public static double sumByTrait(Map<String, Double> valuesByName, CommandTrait trait) {
    return valuesByName.entrySet().stream()
        .filter(entry -> hasTrait(entry.getKey(), trait))
        .mapToDouble(Map.Entry::getValue)
        .sum();
  }

  /**
   * Whether the load of {@code name}, which may have a {@code |subcommand}, stays when slots move.
   */
  public static boolean isSlotless(String name) {
    String command = name.split("\\|", 2)[0];
    CommandSpec spec = findSpec(command);
    return spec != null
        && spec.keySpec().equals(KeySpec.NONE)
        && !hasTrait(command, CommandTrait.FOLLOWS_SLOT);
  }

  /** Whether {@code name} reads an entire collection regardless of its arguments. */
  public static boolean readsEntireCollection(String name) {
    CommandSpec spec = findSpec(name);
    return spec != null && spec.firstKeyAccess() == KeyAccessType.READ_COLLECTION;
  }

  /** Whether {@code name} is a known command that a primary sends to its replicas. */
  public static boolean isReplicated(String name) {
    CommandSpec spec = findSpec(name);
    return hasTrait(name, CommandTrait.REPLICATED_NON_WRITE)
        || (spec != null && spec.firstKeyAccess().isWrite());
  }

  /** Advice on what to use in place of {@code name}, which blocks the server. */
  public static String getAlternativeAdvice(String name) {
    return ALTERNATIVES.getOrDefault(name, DEFAULT_ALTERNATIVE);
  }

  static CommandId.Role getRole(String name) {
    if (hasTrait(name, CommandTrait.SCRIPT)) {
      return CommandId.Role.SCRIPT;
    }
    return hasTrait(name, CommandTrait.PUBLISH)
        ? CommandId.Role.PUBLISH
        : ROLES.getOrDefault(name, CommandId.Role.PLAIN);
  }

  /** In the order of their ids, which start at 1. */
  static Collection<CommandSpec> getSpecs() {
    return Collections.unmodifiableCollection(SPECS.values());
  }

  private static void parseLine(String line) {
    String[] definitionAndText = line.strip().split(" = ", 2);
    List<String> words = List.of(definitionAndText[0].split(" "));
    switch (words.getFirst()) {
      case "trait" ->
          NAMES_BY_TRAIT
              .computeIfAbsent(CommandTrait.valueOf(words.get(1)), _ -> new HashSet<>())
              .addAll(words.subList(2, words.size()));
      case "role" ->
          words.stream()
              .skip(2)
              .forEach(name -> ROLES.put(name, CommandId.Role.valueOf(words.get(1))));
      case "alternative" ->
          words.stream().skip(1).forEach(name -> ALTERNATIVES.put(name, definitionAndText[1]));
      default -> addSpecs(words.get(0), words.get(1), words.subList(2, words.size()));
    }
  }

  private static void addSpecs(String layout, String access, List<String> names) {
    KeySpec keySpec = KeySpec.parse(layout);
    boolean readsRange = access.equals("READ_RANGE");
    String[] accesses = (readsRange ? "READ" : access).split(",");
    KeyAccessType firstKeyAccess = KeyAccessType.valueOf(accesses[0]);
    KeyAccessType otherKeysAccess = KeyAccessType.valueOf(accesses[accesses.length - 1]);
    for (String name : names) {
      CommandId command = CommandId.of(SPECS.size() + 1, name);
      SPECS.putIfAbsent(
          name, new CommandSpec(command, keySpec, firstKeyAccess, otherKeysAccess, readsRange));
    }
  }
}
