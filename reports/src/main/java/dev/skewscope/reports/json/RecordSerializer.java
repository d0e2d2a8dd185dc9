package dev.skewscope.reports.json;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.io.SerializedString;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.util.NameTransformer;

/** Writes each component of a record under its name, in the order of declaration. */
final class RecordSerializer extends ValueSerializer<Object> {
  private final RecordType type;
  private final SerializedString[] names;
  private final boolean unwrapped;

  RecordSerializer(RecordType type, boolean unwrapped) {
    this.type = type;
    this.unwrapped = unwrapped;
    names =
        IntStream.range(0, type.getComponentCount())
            .mapToObj(index -> new SerializedString(type.getName(index)))
            .toArray(SerializedString[]::new);
  }

  @Override
  public void serialize(Object record, JsonGenerator out, SerializationContext context) {
    if (!unwrapped) {
      out.writeStartObject(record);
    }
    for (int index = 0; index < names.length; index++) {
      out.writeName(names[index]);
      writeComponent(type.getValue(record, index), out, context);
    }
    if (!unwrapped) {
      out.writeEndObject();
    }
  }

  @Override
  public ValueSerializer<Object> unwrappingSerializer(NameTransformer unusedTransformer) {
    return new RecordSerializer(type, true);
  }

  @Override
  public boolean isUnwrappingSerializer() {
    return unwrapped;
  }

  /** Writes the commonest types directly, since looking up a serializer costs more than that. */
  @SuppressWarnings("IfChainToSwitch") // A pattern switch calls a method handle for each value.
  private static void writeComponent(
      @Nullable Object value, JsonGenerator out, SerializationContext context) {
    if (value instanceof Long || value instanceof Integer) {
      out.writeNumber(((Number) value).longValue());
    } else if (value instanceof Double number) {
      out.writeNumber(number.doubleValue());
    } else if (value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else if (value instanceof String text) {
      out.writeString(text);
    } else {
      context.writeValue(out, value);
    }
  }
}
