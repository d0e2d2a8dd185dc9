package dev.skewscope.reports.config;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.Labelled;
import dev.skewscope.reports.files.FileErrors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A value in a YAML file, with its line number. Values are read verbatim, so YAML never converts a
 * key such as {@code 007} or {@code no} to another type.
 *
 * @param file starts each error message, such as "The policy a.yaml"
 */
record YamlValue(String file, String name, int line, Node node) {
  private static final int MAX_LISTED_CHOICES = 12;
  private static final int MAX_BYTES = 1 << 20;

  /**
   * Returns the root value, or null if the file has only comments.
   *
   * @param fileKind such as "policy"
   */
  static @Nullable YamlValue read(Path path, String fileKind) {
    String file = "The " + fileKind + " " + path;
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new BadInputException(file + " is over the limit of 1 MiB.");
      } else if (bytes.length == 0) {
        // An empty file is more likely a failed download than a request for the defaults.
        throw new BadInputException(file + " is empty.");
      }
      LoaderOptions options = new LoaderOptions();
      options.setMergeOnCompose(true);
      Node root = new Yaml(options).compose(new UnicodeReader(new ByteArrayInputStream(bytes)));
      return root == null ? null : new YamlValue(file, "A " + fileKind, getLine(root), root);
    } catch (MarkedYAMLException e) {
      throw createSyntaxException(file, e);
    } catch (YAMLException e) {
      String cause = e.getCause() == null ? e.getMessage() : "it is not UTF-8 or UTF-16 text";
      throw new BadInputException(file + " is not valid YAML: " + cause + ".");
    } catch (IOException e) {
      throw FileErrors.createReadException(fileKind, path, e);
    }
  }

  /** Omits the parser's message, which quotes the file and so can include a password. */
  private static BadInputException createSyntaxException(String file, MarkedYAMLException e) {
    // An unclosed quote or a key without its colon is detected only on a later line.
    boolean isUnterminatedToken =
        e.getContextMark() != null && String.valueOf(e.getContext()).startsWith("while scanning");
    Mark mark = isUnterminatedToken ? e.getContextMark() : e.getProblemMark();
    String problem = e.getProblem() + " " + e.getContext();
    String advice =
        problem.contains("alias")
            ? "Put a value that starts with * in quotes."
            : problem.contains("another document")
                ? "It must have one document, without a second '---'."
                : "Check its indentation (no tabs) and its quotes.";
    return createException(file, mark.getLine() + 1, "not valid YAML. " + advice);
  }

  /** The text of a scalar, which may be empty or a word such as {@code null}. */
  String getRawText() {
    return node instanceof ScalarNode scalar ? scalar.getValue() : getText();
  }

  Optional<YamlValue> findField(String key) {
    return Optional.ofNullable(getFields().get(key));
  }

  boolean isText() {
    return node instanceof ScalarNode && !isEmpty();
  }

  private boolean isEmpty() {
    return node.getTag().equals(Tag.NULL);
  }

  String getText() {
    if (node instanceof ScalarNode scalar && !isEmpty() && !scalar.getValue().isBlank()) {
      return scalar.getValue();
    }
    throw createException(
        node instanceof ScalarNode
            ? name + " has no value."
            : name + " takes one value. Put it in quotes if it has braces, brackets or ': '.");
  }

  /** Adds the field's name and line to any error from {@code parser}. */
  <T> T parseWith(Function<String, T> parser) {
    String text = getText();
    try {
      return parser.apply(text);
    } catch (BadInputException e) {
      throw createException(name + ": " + e.getMessage());
    }
  }

  <E extends Labelled> E parseEnum(E[] values) {
    List<String> labels = Arrays.stream(values).map(Labelled::getLabel).toList();
    return values[labels.indexOf(requireOneOf(name + " value", getLowerCaseText(), labels))];
  }

  boolean parseBoolean() {
    List<String> booleanWords = List.of("true", "false", "on", "off", "yes", "no");
    return booleanWords.indexOf(requireOneOf(name + " value", getLowerCaseText(), booleanWords)) % 2
        == 0;
  }

  private String getLowerCaseText() {
    return getText().strip().toLowerCase(Locale.ROOT);
  }

  /** Returns the items of a list. A single value counts as a list of one. */
  List<YamlValue> getItems() {
    if (node instanceof SequenceNode list) {
      return list.getValue().stream()
          .map(item -> new YamlValue(file, name, getLine(item), item))
          .toList();
    }
    return isEmpty() ? List.of() : List.of(this);
  }

  /** Returns the fields by name. Every name must be in {@code validNames}. */
  Map<String, YamlValue> getFields(String kind, Collection<String> validNames) {
    Map<String, YamlValue> fields = getFields();
    fields.forEach((key, field) -> field.requireOneOf(kind, key, validNames));
    return fields;
  }

  Map<String, YamlValue> getFields() {
    Map<String, YamlValue> fields = new LinkedHashMap<>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple pair : mapping.getValue()) {
        int keyLine = getLine(pair.getKeyNode());
        String key = new YamlValue(file, "A name", keyLine, pair.getKeyNode()).getText();
        YamlValue field = new YamlValue(file, key, keyLine, pair.getValueNode());
        YamlValue duplicate = fields.put(key, field);
        if (duplicate != null) {
          throw field.createException(key + " is already set on line " + duplicate.line + ".");
        }
      }
    } else if (!isEmpty()) {
      throw createException(name + " takes lines of 'name: value', with a space after the colon.");
    }
    return fields;
  }

  YamlValue getRequiredField(Map<String, YamlValue> fields, String ownerDescription, String key) {
    YamlValue field = fields.get(key);
    if (field == null) {
      throw createException(ownerDescription + " needs '" + key + "'.");
    }
    return field;
  }

  String requireOneOf(String kind, String word, Collection<String> validNames) {
    if (validNames.contains(word)) {
      return word;
    }
    String shortened = KeyEscaping.abbreviate(word, 80);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    String lower = shortened.toLowerCase(Locale.ROOT);
    String nearestName =
        validNames.stream()
            .min(
                Comparator.comparing((String candidate) -> !candidate.contains(lower))
                    .thenComparing(candidate -> distance.apply(candidate, lower)))
            .orElseThrow();
    throw createException(
        "unknown %s '%s'. Did you mean '%s'?%s"
            .formatted(
                kind,
                shortened,
                nearestName,
                validNames.size() > MAX_LISTED_CHOICES
                    ? ""
                    : " Valid here: " + String.join(", ", validNames) + "."));
  }

  BadInputException createException(String message) {
    return createException(file, line, message);
  }

  private static BadInputException createException(String file, int line, String message) {
    return new BadInputException(file + ", line " + line + ": " + KeyEscaping.toPrintable(message));
  }

  private static int getLine(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
