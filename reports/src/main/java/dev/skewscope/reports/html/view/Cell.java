package dev.skewscope.reports.html.view;

import dev.skewscope.model.text.Labelled;
import dev.skewscope.model.text.UnitFormat;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * One value in a table.
 *
 * @param sortValue the sort key of a number
 * @param annotation an estimate's error, or a word that qualifies the value
 */
public record Cell(
    Kind kind,
    String text,
    @Nullable Double sortValue,
    String annotation,
    StatusStyle style,
    @Nullable String href) {

  public enum Kind implements Labelled {
    /** A key, pattern or the like, which may be long and may break anywhere. */
    NAME,
    WORD,
    PROSE,
    NUMBER,
    MISSING
  }

  public static final Cell MISSING = of(Kind.MISSING, "–", null);

  public static Cell ofName(String name) {
    return of(Kind.NAME, DisplayFormat.formatName(name), null);
  }

  public static Cell ofWord(@Nullable String word) {
    return word == null || word.isEmpty()
        ? MISSING
        : of(Kind.WORD, DisplayFormat.formatName(word), null);
  }

  public static Cell ofText(String sentence) {
    return of(Kind.PROSE, DisplayFormat.formatText(sentence), null);
  }

  public static Cell ofCount(@Nullable Number count) {
    return ofNumber(count, UnitFormat::formatCount);
  }

  /** A slot, database or line number, without digit grouping. */
  public static Cell ofIndex(long index) {
    return of(Kind.NUMBER, Long.toString(index), (double) index);
  }

  public static Cell ofBytes(@Nullable Number bytes) {
    return ofNumber(bytes, UnitFormat::formatBytes);
  }

  public static Cell ofPercent(@Nullable Number fraction) {
    return ofNumber(fraction, UnitFormat::formatNonzeroPercent);
  }

  public static Cell ofNumber(@Nullable Number value, DoubleFunction<String> formatter) {
    return value == null
        ? MISSING
        : of(Kind.NUMBER, formatter.apply(value.doubleValue()), value.doubleValue());
  }

  /** An exact value has an {@code error} of 0, which is not shown. */
  public static Cell ofEstimate(
      @Nullable Number value, double error, DoubleFunction<String> formatter) {
    Cell cell = ofNumber(value, formatter);
    return value != null && error > 0 ? cell.withNote("± " + formatter.apply(error)) : cell;
  }

  public Cell withNote(String note) {
    return new Cell(kind, text, sortValue, note, style, href);
  }

  /** Takes the style and the link of {@code badge}, unless it is null. */
  public Cell withBadge(@Nullable Badge badge) {
    return badge == null
        ? this
        : new Cell(kind, text, sortValue, annotation, badge.style(), badge.href());
  }

  private static Cell of(Kind kind, String text, @Nullable Double sortValue) {
    return new Cell(kind, text, sortValue, "", StatusStyle.PLAIN, null);
  }
}
