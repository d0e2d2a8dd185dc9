package dev.skewscope.model.error;

/** The run could not be done: exit code 3. The message names the cause and holds no secret. */
public final class RunFailedException extends RuntimeException {
  public RunFailedException(String message) {
    super(message);
  }

  public RunFailedException(String message, Throwable cause) {
    super(message, cause);
  }
}
