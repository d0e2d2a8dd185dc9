package dev.skewscope.cli;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The published schema, made strict so that an undocumented field is also an error. */
final class ReportSchema {
  private static final Schema STRICT = loadStrictSchema();

  private ReportSchema() {}

  static List<String> validate(JsonNode report) {
    return STRICT.validate(report).stream().map(Object::toString).toList();
  }

  private static Schema loadStrictSchema() {
    JsonNode schema =
        CliResult.readJson(
            Path.of(System.getProperty("skewscope.root"), "docs", "report.schema.json"));
    forbidAdditionalProperties(schema);
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(schema);
  }

  private static void forbidAdditionalProperties(JsonNode node) {
    node.forEach(ReportSchema::forbidAdditionalProperties);
    if (node instanceof ObjectNode object && object.has("required")) {
      object.put("additionalProperties", false);
    }
  }
}
