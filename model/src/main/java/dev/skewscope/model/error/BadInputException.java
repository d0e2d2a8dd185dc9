package dev.skewscope.model.error;

/** Bad usage or a bad input file: exit code 2. The message names the cause and holds no secret. */
public final class BadInputException extends RuntimeException {
  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }
}
