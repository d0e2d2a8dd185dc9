package dev.skewscope.collectors.resp;

import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.text.KeyEscaping;

/**
 * A connection failure or an error reply. The message can be used as a gap's reason: it contains no
 * address, key or password.
 */
public final class ServerException extends RuntimeException {
  private static final int MAX_ERROR_LENGTH = 160;

  private final ErrorKind errorKind;

  public ServerException(ErrorKind errorKind, String reason) {
    super(reason);
    this.errorKind = errorKind;
  }

  /** From the {@code error} reply to {@code command}. */
  public static ServerException of(AllowedCommand command, String error) {
    ErrorKind errorKind = ErrorKind.of(error);
    String name = command.getText();
    String reason =
        switch (errorKind) {
          case AUTH ->
              error.startsWith("NOAUTH")
                  ? "it requires a password"
                  : "wrong user name or password, or the user is disabled";
          case MAX_CLIENTS -> "it has reached maxclients";
          case LOADING -> "it is still loading its data";
          case BUSY -> "it is busy running a script";
          case REFUSED ->
              error.startsWith("NOPERM")
                  ? "this user may not run " + name
                  : name + " is blocked, renamed or missing on this server";
          case KEY_REFUSED -> "this user may not read every key (its ACL lacks ~*)";
          case MOVED, ASK -> "its slots moved to another node";
          case UNREACHABLE -> "it is in protected mode, and accepts only local connections";
          default -> name + " failed: " + stripQuotedArguments(error);
        };
    return new ServerException(errorKind, reason);
  }

  public ErrorKind getKind() {
    return errorKind;
  }

  public CollectionGap toGap(CollectionGap.Source source) {
    CollectionGap.Kind kind =
        switch (errorKind) {
          case REFUSED, KEY_REFUSED -> CollectionGap.Kind.REFUSED;
          case STOPPED -> CollectionGap.Kind.CUT_SHORT;
          default -> CollectionGap.Kind.FAILED;
        };
    return new CollectionGap(source, kind, String.valueOf(getMessage()));
  }

  // Servers quote the arguments of a failed command, which may be a key or a password.
  private static String stripQuotedArguments(String error) {
    String prefix = error.split("['\"`]", 2)[0].strip();
    return KeyEscaping.abbreviate(KeyEscaping.toPrintable(prefix), MAX_ERROR_LENGTH);
  }
}
