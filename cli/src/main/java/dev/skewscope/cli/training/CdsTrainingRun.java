package dev.skewscope.cli.training;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.cli.command.RootCommand;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.ProcessContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * Runs the commands once, so that the JVM can archive the classes that they load and the lambdas
 * that they link. Every later run starts from that archive.
 */
public final class CdsTrainingRun {
  private static final String CAPTURE =
      "1.000001 [0 127.0.0.1:1] \"GET\" \"a:1\"\n2.000001 [0 lua] \"SET\" \"{a}:2\" \"v\"\n";

  /** One string key in database 0. A checksum of 0 is not verified. */
  private static final String RDB_FILE = "REDIS0009\376\0\0\1k\1v\377\0\0\0\0\0\0\0\0";

  private final Path directory;
  private final List<String> failedCommands = new ArrayList<>();

  CdsTrainingRun(Path directory) {
    this.directory = directory;
  }

  /** The arguments are a temporary directory, followed by skewscope's own jars. */
  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    for (String command : new CdsTrainingRun(Path.of(arguments[0])).runAllCommands()) {
      System.err.println("This training command failed, and will start more slowly: " + command);
    }
    for (String jar : Arrays.asList(arguments).subList(1, arguments.length)) {
      loadAllClasses(jar);
    }
    System.exit(0);
  }

  /** Returns the command lines that did not run to completion. */
  List<String> runAllCommands() throws IOException {
    String output = directory.toString();
    runCommand("--help");
    runCommand("audit", "--help");
    runWithOutput("demo");
    runWithOutput("monitor");
    runWithOutput(
        "pcap", Files.write(directory.resolve("traffic.pcap"), encodePacketCapture()).toString());
    Path rdbFile = Files.writeString(directory.resolve("dump.rdb"), RDB_FILE, ISO_8859_1);
    runWithOutput("audit", rdbFile.toString());
    try (StubDeployment server = new StubDeployment(1)) {
      runWithOutput("audit", "redis://:password@" + server.getAddress(0), "--observe", "0s");
    }
    try (StubDeployment cluster = new StubDeployment(2)) {
      runWithOutput("audit", cluster.getAddress(0), "--observe", "100ms");
      for (String command : List.of("analyze", "simulate", "plan")) {
        runWithOutput(command, output);
      }
      runCommand("apply", output, "--yes");
    }
    return failedCommands;
  }

  private void runWithOutput(String... arguments) {
    runCommand(
        Stream.concat(Stream.of(arguments), Stream.of("-o", directory.toString()))
            .toArray(String[]::new));
  }

  private void runCommand(String... arguments) {
    ProcessContext context =
        ProcessContext.createSilent(new ByteArrayInputStream(CAPTURE.getBytes(UTF_8)));
    if (RootCommand.run(context, arguments) >= ExitCode.BAD_INPUT) {
      failedCommands.add(String.join(" ", arguments));
    }
  }

  /** A pcap file of raw IPv4 packets, with one request and its reply. */
  private static byte[] encodePacketCapture() {
    String request = "*2\r\n$3\r\nGET\r\n$3\r\na:1\r\n";
    ByteBuffer file = ByteBuffer.allocate(256);
    // Magic, version 2.4, two reserved fields, snapshot length and LINKTYPE_RAW.
    file.putInt(0xA1B2C3D4).putInt(0x0002_0004).putLong(0).putInt(65_535).putInt(101);
    for (boolean isRequest : List.of(true, false)) {
      byte[] payload = (isRequest ? request : "$-1\r\n").getBytes(UTF_8);
      int length = 40 + payload.length;
      file.putInt(isRequest ? 1 : 2).putInt(0).putInt(length).putInt(length);
      // The IP header, with protocol 6 and loopback addresses.
      file.putInt(0x4500_0000 | length).putLong(0x4006_0000).putLong(0x7F00_0001_7F00_0001L);
      // The TCP header: ports, sequence number, acknowledgment and the ACK flag.
      file.putInt(isRequest ? (1 << 16) | 6379 : (6379 << 16) | 1);
      file.putLong(isRequest ? 0 : request.length()).putLong(0x5010L << 48).put(payload);
    }
    return Arrays.copyOf(file.array(), file.position());
  }

  private static void loadAllClasses(String file) throws IOException, ClassNotFoundException {
    try (JarFile jar = new JarFile(file)) {
      for (String name :
          jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")).toList()) {
        Class.forName(
            name.substring(0, name.lastIndexOf('.')).replace('/', '.'),
            false,
            CdsTrainingRun.class.getClassLoader());
      }
    }
  }
}
