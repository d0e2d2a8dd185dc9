package dev.skewscope.cli.process;

import java.util.Objects;

/** The version of skewscope, from the jar's manifest. */
public final class ToolVersion {
  public static final String CURRENT =
      Objects.requireNonNullElse(ToolVersion.class.getPackage().getImplementationVersion(), "dev");

  private ToolVersion() {}
}
