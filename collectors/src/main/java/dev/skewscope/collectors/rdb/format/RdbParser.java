package dev.skewscope.collectors.rdb.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.KeyRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pull parser for RDB 1 to 17 and Valkey's 80 and 81. Its methods throw {@link
 * RdbFormatException} for invalid input, and {@link java.util.concurrent.CancellationException} on
 * cancellation. The getters describe the last key that {@link #readKey} read.
 */
public final class RdbParser {
  /** The expiry time of a key without a TTL. */
  public static final long NO_EXPIRY = Long.MAX_VALUE;

  static final int MIN_VALKEY_VERSION = 80;
  private static final int MAX_VALKEY_VERSION = 81;
  private static final int MAX_REDIS_VERSION = 17;
  private static final int MIN_CHECKSUM_VERSION = 5;
  private static final int MAGIC_BYTES = 9;
  private static final int VALKEY_ENVELOPE_BYTES = 7;
  private static final int MAX_DATABASE = 1 << 20;
  private static final int MAX_AUX_BYTES = 64;
  private static final Set<String> AUX_FIELDS =
      Set.of("redis-ver", "valkey-ver", "ctime", "used-mem", "repl-id", "repl-offset", "slot-info");

  /** A diskless transfer ends with this delimiter, which {@code redis-cli --rdb -} leaves in. */
  private static final int EOF_MARK_BYTES = 40;

  private final RdbInput in;
  private final RdbStringReader strings;
  private final RdbValueReader values;
  private final boolean isValkeyFormat;
  private final boolean hasChecksum;
  private final @Nullable RdbValueType[] typesByCode;
  private final Map<String, String> auxFields = new HashMap<>();
  private final RdbHeader header;

  private boolean hasSlotInfo;
  private boolean isAtEnd;
  private long unappliedBytes;
  private @Nullable RdbValueType nextType;

  private int database;
  private int nameLength;
  private String typeName = "";
  private long length;
  private long expiryMillis;
  private long idleSeconds;
  private int lfuCounter;

  /** Reads the header of {@code content}, in chunks of {@code chunkBytes}. */
  public RdbParser(InputStream content, int chunkBytes, CancellationToken cancellation)
      throws IOException {
    PushbackInputStream stream = new PushbackInputStream(content, VALKEY_ENVELOPE_BYTES);
    byte[] envelope = stream.readNBytes(VALKEY_ENVELOPE_BYTES);
    boolean hasEnvelope = new String(envelope, ISO_8859_1).startsWith("VCS\1");
    stream.unread(envelope, 0, hasEnvelope ? 0 : envelope.length);
    in =
        new RdbInput(
            new ChunkReader(
                hasEnvelope ? InputFile.decompress(stream) : stream, chunkBytes, cancellation));
    strings = new RdbStringReader(in);
    values = new RdbValueReader(in);
    int version = readVersion(in);
    isValkeyFormat = version >= MIN_VALKEY_VERSION;
    // In Valkey's compressed files, the frame's checksum replaces the CRC.
    hasChecksum = version >= MIN_CHECKSUM_VERSION && !hasEnvelope;
    typesByCode = RdbValueType.createLookupTable(isValkeyFormat, version);
    nextType = readToNextKey();
    header =
        new RdbHeader(
            version, Map.copyOf(auxFields), hasSlotInfo || auxFields.containsKey("slot-info"));
  }

  /**
   * Whether {@code prefix}, the first bytes of a decompressed file, is the start of an RDB file.
   */
  public static boolean hasMagic(byte[] prefix) {
    return new String(prefix, ISO_8859_1).matches("(?s)(REDIS\\d{4}|VALKEY\\d{3}|VCS\1).*");
  }

  public RdbHeader getHeader() {
    return header;
  }

  /** Reads the next key. Returns false at the end of the file, after verifying its checksum. */
  public boolean readKey(ValueVisitor visitor) {
    RdbValueType type = nextType != null || isAtEnd ? nextType : readToNextKey();
    nextType = null;
    if (type == null) {
      return false;
    }
    nameLength = strings.readString("a key name");
    length = values.readValue(type, visitor);
    typeName = type == RdbValueType.MODULE_2 ? values.getModuleName() : type.getTypeName();
    return true;
  }

  public int getDatabase() {
    return database;
  }

  public byte[] getNameBuffer() {
    return strings.getBuffer();
  }

  public int getNameLength() {
    return nameLength;
  }

  public String getTypeName() {
    return typeName;
  }

  /** A collection's element count, a string's length, or {@link KeyRecord#UNKNOWN}. */
  public long getLength() {
    return length;
  }

  /** In Unix time, or {@link #NO_EXPIRY}. */
  public long getExpiryMillis() {
    return expiryMillis;
  }

  /** {@link KeyRecord#UNKNOWN} unless the server had an LRU policy. */
  public long getIdleSeconds() {
    return idleSeconds;
  }

  /** {@link KeyRecord#UNKNOWN} unless the server had an LFU policy. */
  public int getLfuCounter() {
    return lfuCounter;
  }

  /** The size of the write commands in the file, such as the rest of an AOF, which are skipped. */
  public long getUnappliedBytes() {
    return unappliedBytes;
  }

  private static int readVersion(RdbInput in) {
    StringBuilder magic = new StringBuilder();
    while (magic.length() < MAGIC_BYTES && !in.isAtEnd()) {
      magic.append((char) in.readByte());
    }
    String text = magic.toString();
    if (!text.matches("REDIS\\d{4}|VALKEY\\d{3}")) {
      throw new RdbFormatException(
          0,
          text.isEmpty()
              ? "the file is empty"
              : text.matches("(?s)(\\*\\d+\r\n|#TS:).*")
                  ? "it is an AOF of commands, without an RDB base"
                  : "it does not start with an RDB header");
    }
    boolean isValkey = text.startsWith("VALKEY");
    int version = Integer.parseInt(text.substring(isValkey ? 6 : 5));
    int min = isValkey ? MIN_VALKEY_VERSION : 1;
    int max = isValkey ? MAX_VALKEY_VERSION : MAX_REDIS_VERSION;
    if (version < min || version > max) {
      throw new RdbFormatException(
          0, "it has RDB version %d, and this release reads %d to %d".formatted(version, min, max));
    }
    return version;
  }

  /** Reads the opcodes before a key, and returns the key's type, or null at the end of the file. */
  private @Nullable RdbValueType readToNextKey() {
    expiryMillis = NO_EXPIRY;
    idleSeconds = KeyRecord.UNKNOWN;
    lfuCounter = KeyRecord.UNKNOWN;
    while (!isAtEnd) {
      int code = in.readByte();
      RdbValueType type = typesByCode[code];
      if (type != null) {
        return type;
      }
      switch (code) {
        case Opcode.EXPIRE_TIME_MILLIS -> expiryMillis = in.readLittleEndian(8);
        case Opcode.IDLE -> idleSeconds = in.readLength();
        case Opcode.FREQUENCY -> lfuCounter = in.readByte();
        default -> readRareOpcode(code);
      }
    }
    return null;
  }

  private void readRareOpcode(int code) {
    switch (code) {
      case Opcode.END_OF_FILE -> readTrailer();
      case Opcode.SELECT_DATABASE -> readDatabase();
      case Opcode.EXPIRE_TIME_SECONDS -> expiryMillis = in.readLittleEndian(4) * 1000;
      case Opcode.RESIZE_DATABASE -> in.skipNumbers(2);
      case Opcode.AUX -> readAuxField();
      case Opcode.MODULE_AUX -> {
        in.skipNumbers(3);
        values.skipModuleItems();
      }
      case Opcode.FUNCTION_PRE_GA -> skipPreReleaseFunction();
      case Opcode.FUNCTION -> strings.skipString();
      case Opcode.SLOT_INFO -> {
        in.skipNumbers(3);
        hasSlotInfo = true;
      }
      case Opcode.KEY_METADATA_OR_SLOT_IMPORT -> skipKeyMetadataOrSlotImport();
      case Opcode.TEMPLATE_OR_COMMAND -> {
        if (isValkeyFormat) {
          skipInlineCommand();
        } else {
          values.readTemplate();
        }
      }
      case Opcode.NO_EVICT -> {}
      case Opcode.ENTERPRISE_RAM_LRU, Opcode.ENTERPRISE_STATE -> in.readNumber();
      default ->
          throw new RdbFormatException(
              in.getOffset() - 1, "unsupported value type or opcode " + code);
    }
  }

  private void readDatabase() {
    long index = in.readLength();
    if (index > MAX_DATABASE) {
      throw in.createError("invalid database index " + index);
    }
    database = (int) index;
  }

  private void readAuxField() {
    String name = readAuxString();
    String value = readAuxString();
    if (AUX_FIELDS.contains(name)) {
      auxFields.put(name, value);
    }
  }

  private String readAuxString() {
    int retained = (int) Math.min(MAX_AUX_BYTES, strings.readPrefix(MAX_AUX_BYTES, 0));
    return new String(strings.getBuffer(), 0, retained, ISO_8859_1);
  }

  /** Skips the name, the engine, the optional description and the code. */
  private void skipPreReleaseFunction() {
    strings.skipString();
    strings.skipString();
    if (in.readLength() != 0) {
      strings.skipString();
    }
    strings.skipString();
  }

  private void skipKeyMetadataOrSlotImport() {
    if (isValkeyFormat) {
      strings.skipString();
    }
    for (long count = in.readLength(); count > 0; count--) {
      if (isValkeyFormat) {
        in.skipNumbers(2);
      } else {
        in.skipBytes(4);
        values.skipModuleItems();
      }
    }
  }

  private void skipInlineCommand() {
    long start = in.getOffset();
    for (long count = readRespLength('*'); count > 0; count--) {
      in.skipBytes(readRespLength('$') + 2);
    }
    unappliedBytes += in.getOffset() - start;
  }

  private long readRespLength(char marker) {
    boolean isValid = in.readByte() == marker;
    long value = 0;
    int next = in.readByte();
    for (; next >= '0' && next <= '9' && value <= Integer.MAX_VALUE; next = in.readByte()) {
      value = value * 10 + next - '0';
    }
    if (!isValid || next != '\r' || in.readByte() != '\n') {
      throw in.createError("an inline command is corrupt");
    }
    return value;
  }

  private void readTrailer() {
    isAtEnd = true;
    if (hasChecksum) {
      long expected = in.computeChecksum();
      long stored = in.readLittleEndian(8);
      // A server with rdbchecksum no stores 0.
      if (stored != 0 && stored != expected) {
        throw new RdbFormatException(
            in.getOffset() - 8, "the checksum does not match, so the file is corrupt");
      }
    }
    long end = in.getOffset();
    int next = in.isAtEnd() ? -1 : in.readByte();
    in.skipToEnd();
    long trailingBytes = in.getOffset() - end;
    if (next == '*' || next == '#') {
      unappliedBytes += trailingBytes;
    } else if (trailingBytes > EOF_MARK_BYTES) {
      throw new RdbFormatException(end, trailingBytes + " bytes follow the end of the dump");
    }
  }
}
