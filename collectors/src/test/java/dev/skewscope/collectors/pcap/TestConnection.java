package dev.skewscope.collectors.pcap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import java.util.Arrays;
import java.util.function.Consumer;

/** Generates the packets of one TCP connection. */
public final class TestConnection {
  /** Close to the wrap-around of sequence numbers. */
  private static final int INITIAL_SEQUENCE = -40;

  private static final int MAX_SEGMENT_BYTES = 8960;

  private final Consumer<byte[]> ipPacketConsumer;
  private final Endpoint client;
  private final Endpoint server;
  private int clientSequence;
  private int serverSequence = Integer.MAX_VALUE - 40;

  public TestConnection(Consumer<byte[]> ipPacketConsumer, Endpoint client, Endpoint server) {
    this.ipPacketConsumer = ipPacketConsumer;
    this.client = client;
    this.server = server;
    // No two connections have the same sequence numbers, as with random ones.
    clientSequence =
        INITIAL_SEQUENCE + (client.port() - 40_000) * 1_000_003 + (client.host() - 9) * 700_000_001;
  }

  /** Encodes each of {@code commands}, whose arguments are separated by spaces. */
  public static String encodeRequests(String... commands) {
    var text = new StringBuilder();
    for (String command : commands) {
      String[] arguments = command.split(" ");
      text.append('*').append(arguments.length).append("\r\n");
      Arrays.stream(arguments).map(TestConnection::encodeBulk).forEach(text::append);
    }
    return text.toString();
  }

  public static String encodeBulk(String value) {
    return "$" + value.length() + "\r\n" + value + "\r\n";
  }

  public TestConnection sendHandshake() {
    sendSegment(true, TestPacket.SYN, new byte[0]);
    sendSegment(false, TestPacket.SYN | TestPacket.ACK, new byte[0]);
    sendSegment(true, TestPacket.ACK, new byte[0]);
    return this;
  }

  public void sendFin() {
    sendSegment(true, TestPacket.FIN | TestPacket.ACK, new byte[0]);
    sendSegment(false, TestPacket.FIN | TestPacket.ACK, new byte[0]);
  }

  public TestConnection sendRequest(String text) {
    return sendData(true, text.getBytes(ISO_8859_1));
  }

  public TestConnection sendReply(String text) {
    return sendData(false, text.getBytes(ISO_8859_1));
  }

  public TestConnection sendExchange(String command, String reply) {
    return sendRequest(encodeRequests(command)).sendReply(reply);
  }

  public synchronized TestConnection sendData(boolean isRequest, byte[] data) {
    for (int offset = 0; offset < data.length; offset += MAX_SEGMENT_BYTES) {
      int end = Math.min(data.length, offset + MAX_SEGMENT_BYTES);
      sendSegment(isRequest, TestPacket.ACK, Arrays.copyOfRange(data, offset, end));
    }
    return this;
  }

  private void sendSegment(boolean isRequest, int flags, byte[] payload) {
    ipPacketConsumer.accept(
        isRequest
            ? TestPacket.encodeTcp(client, server, clientSequence, serverSequence, flags, payload)
            : TestPacket.encodeTcp(server, client, serverSequence, clientSequence, flags, payload));
    int length = payload.length + ((flags & (TestPacket.SYN | TestPacket.FIN)) == 0 ? 0 : 1);
    clientSequence += isRequest ? length : 0;
    serverSequence += isRequest ? 0 : length;
  }
}
