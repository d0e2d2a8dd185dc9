package dev.skewscope.collectors.resp;

import java.util.Locale;

/** The category of a connection failure or an error reply. */
public enum ErrorKind {
  /** The connection failed: refused, no route, or an unknown host. */
  UNREACHABLE,
  TLS,
  TIMEOUT,
  CLOSED,
  /** The reply is not valid RESP, or has an unexpected type for the command. */
  PROTOCOL,
  /** The run was cancelled. */
  STOPPED,
  AUTH,
  MAX_CLIENTS,
  LOADING,
  BUSY,
  /** The ACL forbids the command, or the server does not have it. */
  REFUSED,
  /** The ACL allows the command, but not on this key. */
  KEY_REFUSED,
  MOVED,
  ASK,
  /** CLUSTERDOWN, MASTERDOWN or TRYAGAIN. */
  UNAVAILABLE,
  WRONG_TYPE,
  OTHER;

  /** Classifies an error reply by its prefix, since the wording varies by version. */
  public static ErrorKind of(String error) {
    int spaceIndex = error.indexOf(' ');
    String text = error.toLowerCase(Locale.ROOT);
    return switch (spaceIndex < 0 ? error : error.substring(0, spaceIndex)) {
      case "MOVED", "REDIRECT" -> MOVED;
      case "ASK" -> ASK;
      case "NOAUTH", "WRONGPASS" -> AUTH;
      case "NOPERM" -> text.contains("permissions to access") ? KEY_REFUSED : REFUSED;
      case "LOADING" -> LOADING;
      case "BUSY" -> BUSY;
      case "CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN" -> UNAVAILABLE;
      case "WRONGTYPE" -> WRONG_TYPE;
      case "DENIED" -> UNREACHABLE;
      default -> classifyGenericError(text);
    };
  }

  private static ErrorKind classifyGenericError(String text) {
    if (text.startsWith("err max number of clients")) {
      return MAX_CLIENTS;
    } else if (text.startsWith("err invalid password")) {
      return AUTH;
    }
    boolean isUnsupported =
        text.contains("unknown command")
            || text.contains("unknown subcommand")
            || text.contains("unsupported")
            || text.contains("not supported")
            || text.contains("not allowed")
            || text.contains("support disabled");
    return isUnsupported ? REFUSED : OTHER;
  }
}
