package dev.skewscope.model.snapshot;

import org.jspecify.annotations.Nullable;

/**
 * A key that is listed by name. Its slot, tag and shape are stored too, since the name may be
 * redacted.
 *
 * @param shape the shape that it was counted under
 */
public record NamedKey(int database, String name, int slot, @Nullable String tag, String shape) {}
