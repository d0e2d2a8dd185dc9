package dev.skewscope.reports.json;

import com.fasterxml.jackson.annotation.Nulls;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.PropertyMetadata;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;

/**
 * Reads a record through its canonical constructor, and skips unknown fields. A component is
 * required unless it is {@link Nullable}, and no collection may contain null.
 */
final class RecordDeserializer extends ValueDeserializer<Object> {
  private static final PropertyMetadata NO_NULL_ELEMENTS =
      PropertyMetadata.STD_OPTIONAL.withNulls(Nulls.DEFAULT, Nulls.FAIL);

  private final JavaType type;
  private final List<RecordComponent> components;
  private final List<String> names;
  private final Constructor<?> constructor;

  /** Each is created on first use, so a type that the file does not contain costs nothing. */
  private final AtomicReferenceArray<@Nullable ValueDeserializer<Object>> deserializers;

  /** Reflection parses a type annotation again on every call. */
  private final Map<Integer, Boolean> nullableByIndex = new ConcurrentHashMap<>();

  RecordDeserializer(JavaType type) {
    this.type = type;
    components = RecordType.of(type.getRawClass()).getComponents();
    names = components.stream().map(RecordComponent::getName).toList();
    deserializers = new AtomicReferenceArray<>(components.size());
    try {
      constructor =
          type.getRawClass()
              .getDeclaredConstructor(
                  components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
    constructor.setAccessible(true);
  }

  @Override
  public Object deserialize(JsonParser parser, DeserializationContext context) {
    if (!parser.isExpectedStartObjectToken()) {
      return context.handleUnexpectedToken(type, parser);
    }
    @Nullable Object[] values = new Object[names.size()];
    int index = -1;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      // Fields are normally in the order of declaration.
      index =
          ++index < values.length && names.get(index).equals(name) ? index : names.indexOf(name);
      try {
        JsonToken token = parser.nextToken();
        if (index < 0) {
          parser.skipChildren();
        } else if (token != JsonToken.VALUE_NULL) {
          values[index] = getDeserializer(index, context).deserialize(parser, context);
        }
      } catch (JacksonException e) {
        throw e.prependPath(type.getRawClass(), name);
      }
    }
    requireNonNullComponents(values, parser);
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw context.instantiationException(type.getRawClass(), e.getCause());
    }
  }

  @Override
  public boolean isCachable() {
    return true;
  }

  private void requireNonNullComponents(@Nullable Object[] values, JsonParser parser) {
    for (int index = 0; index < values.length; index++) {
      if (values[index] == null && !isNullable(index)) {
        throw MismatchedInputException.from(parser, type, "A required component is null.")
            .prependPath(type.getRawClass(), names.get(index));
      }
    }
  }

  private boolean isNullable(int index) {
    return nullableByIndex.computeIfAbsent(
        index, _ -> components.get(index).getAnnotatedType().isAnnotationPresent(Nullable.class));
  }

  private ValueDeserializer<Object> getDeserializer(int index, DeserializationContext context) {
    ValueDeserializer<Object> deserializer = deserializers.get(index);
    if (deserializer == null) {
      JavaType componentType =
          context
              .getTypeFactory()
              .resolveMemberType(components.get(index).getGenericType(), type.getBindings());
      PropertyName name = PropertyName.construct(names.get(index));
      deserializer =
          context.findContextualValueDeserializer(
              componentType,
              new BeanProperty.Std(name, componentType, null, null, NO_NULL_ELEMENTS));
      deserializers.set(index, deserializer);
    }
    return deserializer;
  }
}
