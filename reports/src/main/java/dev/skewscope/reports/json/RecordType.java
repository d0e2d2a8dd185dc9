package dev.skewscope.reports.json;

import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cached reflective access to the components of one record class. */
public final class RecordType {
  private static final ClassValue<RecordType> CACHE =
      new ClassValue<>() {
        @Override
        protected RecordType computeValue(Class<?> type) {
          return new RecordType(type);
        }
      };

  private final RecordComponent[] components;
  private final Field[] fields;

  private RecordType(Class<?> type) {
    components = type.getRecordComponents();
    fields = new Field[components.length];
    try {
      for (int index = 0; index < fields.length; index++) {
        fields[index] = type.getDeclaredField(components[index].getName());
        fields[index].setAccessible(true);
      }
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }

  public static RecordType of(Class<?> type) {
    return CACHE.get(type);
  }

  public int getComponentCount() {
    return components.length;
  }

  public String getName(int index) {
    return components[index].getName();
  }

  public @Nullable Object getValue(Object record, int index) {
    try {
      return fields[index].get(record);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  List<RecordComponent> getComponents() {
    return List.of(components);
  }

  /** Whether a component has a declaration annotation, such as {@code JsonUnwrapped}. */
  boolean hasAnnotatedComponent() {
    return Stream.of(fields).anyMatch(field -> field.getAnnotations().length > 0);
  }
}
