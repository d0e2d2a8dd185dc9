package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A complete reply. An accessor for another type throws {@link ErrorKind#PROTOCOL}. */
public final class RespValue {
  private final RespReader.RespType type;
  private final long number;
  private final byte[] bytes;
  private final List<RespValue> items;

  RespValue(RespReader.RespType type, long number, byte[] bytes, List<RespValue> items) {
    this.type = type;
    this.number = number;
    this.bytes = bytes;
    this.items = items;
  }

  public RespReader.RespType getType() {
    return type;
  }

  public boolean isNil() {
    return type == RespReader.RespType.NIL;
  }

  public boolean isError() {
    return type == RespReader.RespType.ERROR;
  }

  /** Returns this reply, or throws a ServerException for {@code command} if it is an error. */
  public RespValue orThrow(AllowedCommand command) {
    if (isError()) {
      throw ServerException.of(command, asString());
    }
    return this;
  }

  public long asLong() {
    requireType(type == RespReader.RespType.INTEGER);
    return number;
  }

  /** Of a string or an error. */
  public byte[] asBytes() {
    requireType(type == RespReader.RespType.STRING || isError());
    return bytes;
  }

  public String asString() {
    return new String(asBytes(), UTF_8);
  }

  public List<RespValue> asList() {
    requireType(type == RespReader.RespType.ARRAY);
    return items;
  }

  public RespValue get(int index) {
    requireType(index < asList().size());
    return items.get(index);
  }

  /** Converts an array of alternating names and values. */
  public Map<String, RespValue> asMap() {
    Map<String, RespValue> pairs = new LinkedHashMap<>();
    for (int index = 0; index < asList().size(); index += 2) {
      pairs.put(get(index).asString(), get(index + 1));
    }
    return pairs;
  }

  private static void requireType(boolean matches) {
    if (!matches) {
      throw new ServerException(ErrorKind.PROTOCOL, "a reply has an unexpected RESP type");
    }
  }
}
