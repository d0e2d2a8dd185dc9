package dev.skewscope.reports.json;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.model.text.KeyEscaping;
import java.io.IOException;
import java.io.OutputStream;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** The JSON mapping of the model: only record components, enums by label, times in ISO 8601. */
public final class Json {
  public static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .addModule(new RecordModule())
          .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
          .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
          .addMixIn(ShardMetric.class, LabelMixIn.class)
          .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
          .build();

  private Json() {}

  /** Closes {@code out}. Rethrows the IOException that Jackson wraps in an unchecked exception. */
  public static void write(Object value, OutputStream out) throws IOException {
    try {
      MAPPER.writeValue(out, value);
    } catch (JacksonException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e;
    }
  }

  /** Where in a document the mapping failed, such as {@code .nodes[0].address}. */
  public static String formatJsonPath(JacksonException e) {
    return KeyEscaping.toPrintable(
        e.getPath().stream()
            .map(reference ->
                reference.getPropertyName() == null
                    ? "[" + reference.getIndex() + "]"
                    : "." + reference.getPropertyName())
            .collect(Collectors.joining()));
  }

  /** For an enum whose labels are not its constants' names. */
  interface LabelMixIn {
    @JsonValue
    String getLabel();
  }
}
