package dev.skewscope.cli.command;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.pcap.PacketCaptureSource;
import dev.skewscope.collectors.source.CaptureInput;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.error.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pcap",
    description = "Analyze a packet capture, such as 'tcpdump -i any -w - port 6379'.")
final class PcapCommand extends CaptureCommand {
  private static final int MAX_PORT = 65_535;

  @Parameters(
      paramLabel = "FILE",
      description = "pcap or pcapng files, plain or compressed. Default: -, for standard input.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      split = ",",
      description = "Read only the servers on these ports. Default: any server that speaks RESP.")
  private List<Integer> ports = new ArrayList<>();

  @Override
  List<Path> getFiles() {
    return files.isEmpty() ? List.of(InputFile.STANDARD_INPUT) : files;
  }

  @Override
  String getInputKind() {
    return "packets";
  }

  @Override
  SnapshotSource createSource(CaptureInput input, CaptureSettings settings) {
    if (ports.stream().anyMatch(port -> port < 1 || port > MAX_PORT)) {
      throw new BadInputException("--port must be from 1 to " + MAX_PORT + ".");
    }
    return new PacketCaptureSource(input, Set.copyOf(ports), settings);
  }
}
