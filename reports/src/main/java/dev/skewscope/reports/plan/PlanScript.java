package dev.skewscope.reports.plan;

import dev.skewscope.model.text.ShellQuoting;
import dev.skewscope.model.text.TextResources;

/** {@code plan.sh}, which runs {@code skewscope apply}. */
public final class PlanScript {
  private PlanScript() {}

  /** {@code launcherPath} is the absolute path of the running launcher, or empty if unknown. */
  public static String render(String launcherPath) {
    return TextResources.readText(PlanScript.class, "plan.sh")
        .replace("@launcher", ShellQuoting.quote(launcherPath));
  }
}
