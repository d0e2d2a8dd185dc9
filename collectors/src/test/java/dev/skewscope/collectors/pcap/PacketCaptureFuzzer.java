package dev.skewscope.collectors.pcap;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * A Jazzer target: any input is read or rejected as bad input. It is read as a file, and as the
 * segments of a connection, which a fuzzer would rarely reach through valid headers.
 */
public final class PacketCaptureFuzzer {
  private PacketCaptureFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      readCapture(input);
    } catch (BadInputException _) {
      // The expected result for an invalid file.
    }
    var capture = new TestCapture();
    capture.openConnection().sendExchange("PING", "+PONG\r\n");
    TestConnection connection = capture.addConnection(TestCapture.SERVER);
    if (input.length % 2 == 0) {
      connection.sendHandshake();
    }
    // Each part is a control byte and a payload.
    for (String part : new String(input, StandardCharsets.ISO_8859_1).split("\0", -1)) {
      byte[] bytes = part.getBytes(StandardCharsets.ISO_8859_1);
      if (bytes.length > 1) {
        connection.sendData((bytes[0] & 1) == 0, Arrays.copyOfRange(bytes, 1, bytes.length));
        List<TestPacket> packets = capture.getPackets();
        switch (bytes[0] >> 1 & 7) {
          case 1 -> packets.removeLast();
          case 2 -> packets.add(packets.getLast());
          case 3 -> packets.add(packets.size() - 2, packets.removeLast());
          default -> {}
        }
      }
    }
    readCapture(capture.encodeFile());
  }

  private static void readCapture(byte[] file) {
    PacketCaptureReader reader = TestCapture.readFile(file);
    CaptureTopology.inferIdentities(reader.finish(), reader.getReplicationLinks())
        .forEach((server, identity) ->
            server.attachTraffic(
                NodeSnapshot.createUncollected(identity, List.of()),
                reader.getInputCounts(0),
                null));
  }
}
