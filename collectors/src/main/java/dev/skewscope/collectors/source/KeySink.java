package dev.skewscope.collectors.source;

/** Receives each key that a source reads. */
@FunctionalInterface
public interface KeySink {
  /** The source reuses {@code key} and its name buffer, so copy what must outlive the call. */
  void accept(KeyRecord key);
}
