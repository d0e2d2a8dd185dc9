package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import dev.skewscope.collectors.source.CaptureInput;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The packets of generated connections, {@link #PACKET_INTERVAL_MICROS} apart. */
public final class TestCapture {
  public static final Endpoint SERVER = Endpoint.of(1, 7000);
  public static final long PACKET_INTERVAL_MICROS = 500;

  private final List<TestPacket> packets = new ArrayList<>();
  private int nextPort = 40_000;

  public static Snapshot readSnapshot(byte[] file) {
    var input = new InputFile(InputFile.STANDARD_INPUT, new ByteArrayInputStream(file));
    return readSnapshot(List.of(input));
  }

  static PacketCaptureReader readFile(byte[] file) {
    var input = new InputFile(InputFile.STANDARD_INPUT, new ByteArrayInputStream(file));
    var reader =
        new PacketCaptureReader(List.of(input), new CaptureSettings(":", 8, List.of()), Set.of());
    reader.readFiles(ProgressListener.NONE);
    return reader;
  }

  static Snapshot readSnapshot(List<InputFile> files) {
    return new PacketCaptureSource(
            new CaptureInput(files), Set.of(), new CaptureSettings(":", 100, List.of()))
        .collect(CollectionContext.createSilent("test"));
  }

  static Map<String, Long> getKeyCounts(TrafficStats traffic) {
    return traffic.keys().keys().stream()
        .collect(Collectors.toMap(key -> key.key().name(), TrafficStats.Key::getAccessCount));
  }

  /** A connection whose handshake is not in the capture. */
  public synchronized TestConnection addConnection(Endpoint server) {
    return new TestConnection(
        this::addPacket, new Endpoint(9, nextPort++, server.isIpv6()), server);
  }

  TestConnection openConnection() {
    return addConnection(SERVER).sendHandshake();
  }

  /** Mutable, to drop, reorder or duplicate packets. */
  public List<TestPacket> getPackets() {
    return packets;
  }

  public synchronized byte[] encodeFile() {
    return CaptureWriter.DEFAULT.encodeFile(packets);
  }

  TrafficStats readTraffic() {
    return readTraffic(encodeFile());
  }

  static TrafficStats readTraffic(byte[] file) {
    return readSnapshot(file).nodes().getFirst().traffic();
  }

  private synchronized void addPacket(byte[] ip) {
    packets.add(
        new TestPacket(1_800_000_000_000_000L + PACKET_INTERVAL_MICROS * packets.size(), ip));
  }
}
