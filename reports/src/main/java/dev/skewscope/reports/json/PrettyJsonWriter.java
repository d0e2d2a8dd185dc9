package dev.skewscope.reports.json;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.JsonGeneratorDelegate;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.SerializationFeature;

/** Writes JSON for people and for {@code jq}: indented, in a fixed order, with rounded numbers. */
public final class PrettyJsonWriter {
  private static final MathContext PRECISION = new MathContext(7);

  private PrettyJsonWriter() {}

  public static String serialize(Object document) {
    var text = new StringWriter();
    var printer =
        new DefaultPrettyPrinter(
                Separators.createDefaultInstance()
                    .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                    .withArrayEmptySeparator("")
                    .withObjectEmptySeparator(""))
            .withArrayIndenter(new DefaultIndenter("  ", "\n"));
    var writer = Json.MAPPER.writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS).with(printer);
    try (JsonGenerator out = writer.createGenerator(text)) {
      writer.writeValue(new RoundingGenerator(out), document);
    }
    return text + "\n";
  }

  /**
   * Writes integers without a decimal point, and no number with an exponent or floating-point
   * noise.
   */
  private static final class RoundingGenerator extends JsonGeneratorDelegate {
    RoundingGenerator(JsonGenerator out) {
      super(out, false);
    }

    @Override
    public JsonGenerator writeNumber(double value) {
      if (!Double.isFinite(value)) {
        return writeNull();
      } else if (Math.abs(value) >= 1e6) {
        return writeNumber(Math.round(value));
      }
      return writeNumber(
          BigDecimal.valueOf(value).round(PRECISION).stripTrailingZeros().toPlainString());
    }
  }
}
