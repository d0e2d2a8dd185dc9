package dev.skewscope.cli;

import dev.skewscope.model.text.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** An executable that runs skewscope from this JVM's class path, for shell scripts under test. */
final class TestLauncher {
  private TestLauncher() {}

  static Path writeScript(Path directory) throws IOException {
    Path launcher =
        Files.writeString(
            directory.resolve("launcher"),
            "#!/bin/sh\nexec %s -XX:TieredStopAtLevel=1 -cp %s %s \"$@\"\n"
                .formatted(
                    ShellQuoting.quote(System.getProperty("java.home") + "/bin/java"),
                    ShellQuoting.quote(System.getProperty("java.class.path")),
                    Main.class.getName()));
    return Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
  }
}
