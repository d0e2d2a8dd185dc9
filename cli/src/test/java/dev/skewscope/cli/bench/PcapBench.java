package dev.skewscope.cli.bench;

import dev.skewscope.cli.CliResult;
import dev.skewscope.collectors.pcap.CaptureWriter;
import dev.skewscope.collectors.pcap.TestConnection;
import dev.skewscope.collectors.pcap.TestPacket;
import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.text.UnitFormat;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Benchmarks {@code pcap}: on files, compared with tshark, and on a pipe from a saturated node. */
final class PcapBench {
  private static final int COMMAND_COUNT = 500_000;

  private PcapBench() {}

  static void run(TestEnvironment env) {
    Path file = env.getDirectory().resolve("traffic.pcap");
    List<String> command = Timing.createSkewscopeCommand(env, "pcap", file);
    writeCapture(file, COMMAND_COUNT, 50);
    Timing peer =
        Timing.measureOnce(
            env,
            Timing.toCommandLine(
                TestEnvironment.findExecutable("tshark"),
                "-r",
                file,
                "-d",
                "tcp.port==6379,resp",
                "-T",
                "fields",
                "-e",
                "resp.bulk_string.value"));
    Timing.measureMedian(env, command)
        .print(
            "`pcap`, 500,000 commands",
            "`tshark` (" + UnitFormat.formatBytes(peer.peakBytes()) + ")",
            peer.seconds());
    writeCapture(file, COMMAND_COUNT, 100_000);
    Timing.measureMedian(env, command).print("`pcap`, 500,000 commands on 100,000 connections");
    writeCapture(file, 10 * COMMAND_COUNT, 50);
    Timing.measureOnce(env, command).print("`pcap`, 5 million commands");
    runPipe(env);
  }

  /** tcpdump needs root or CAP_NET_RAW. If skewscope falls behind, tcpdump drops packets. */
  private static void runPipe(TestEnvironment env) {
    TestServer node = env.startServer();
    for (int pipelineDepth : new int[] {1, 32}) {
      int commandCount = pipelineDepth == 1 ? COMMAND_COUNT : 10 * COMMAND_COUNT;
      String load =
          String.join(
              " ",
              Timing.createRedisToolCommand(
                  "redis-benchmark",
                  "-p",
                  node.getPort(),
                  "-t",
                  "set",
                  "-r",
                  1_000_000,
                  "-P",
                  pipelineDepth,
                  "-n",
                  commandCount));
      String script =
          """
          { tcpdump -i lo -B 65536 -w - tcp port %d & sleep 2; %s >/dev/null; sleep 2; kill $!; } | "$@"
          """
              .formatted(node.getPort(), load);
      List<String> command = new ArrayList<>(List.of("sh", "-c", script, "sh"));
      command.addAll(Timing.createSkewscopeCommand(env, "pcap"));
      Timing timing = Timing.measureOnce(env, command);
      long countedCommands =
          CliResult.readJson(env.getDirectory().resolve("out/report.json"))
              .at("/traffic/topCommands/0/count")
              .asLong();
      timing.print(
          "`tcpdump` into `pcap`, a node saturated at pipeline depth %d: counted %s of %s commands"
              .formatted(
                  pipelineDepth,
                  UnitFormat.formatCount(countedCommands),
                  UnitFormat.formatCount(commandCount)));
    }
  }

  /** Connections that began before the capture, each with one command in flight. */
  static void writeCapture(Path file, int commandCount, int connectionCount) {
    var random = new SplittableRandom(1);
    long[] micros = {1_772_445_600_000_000L};
    String value = "v".repeat(40);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      out.write(CaptureWriter.DEFAULT.encodeHeader());
      List<TestConnection> connections =
          IntStream.range(0, connectionCount)
              .mapToObj(index ->
                  new TestConnection(
                      ip -> writePacket(out, new TestPacket(micros[0] += 10, ip)),
                      Endpoint.of(2 + index % 40, 30_000 + index / 40),
                      Endpoint.of(1, 6379)))
              .toList();
      for (int index = 0; index < commandCount; index++) {
        String key = BenchData.getKeyName((int) (commandCount * Math.pow(random.nextDouble(), 6)));
        TestConnection connection = connections.get(index % connectionCount);
        if (random.nextInt(5) == 0) {
          connection.sendExchange("SET " + key + " " + value, "+OK\r\n");
        } else {
          connection.sendExchange("GET " + key, TestConnection.encodeBulk(value));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void writePacket(OutputStream out, TestPacket packet) {
    try {
      out.write(CaptureWriter.DEFAULT.encodePacket(packet));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
