package dev.skewscope.collectors.pcap.packet;

/**
 * One packet of a capture file. It is valid until the next packet is read.
 *
 * @param linkType a LINKTYPE value of the tcpdump registry
 * @param length its size on the wire; above {@code capturedLength} if it was truncated
 */
@SuppressWarnings("ArrayRecordComponent") // A view of the read buffer; packets are not compared.
public record Packet(
    int linkType,
    long timestampMicros,
    byte[] buffer,
    int offset,
    int capturedLength,
    int length) {}
