package dev.skewscope.collectors.resp;

import org.jspecify.annotations.Nullable;

/** A user name and password. No AUTH is sent if {@code password} is null. */
public record Credentials(@Nullable String user, @Nullable String password) {
  public static final Credentials NONE = new Credentials(null, null);

  /** Returns a copy whose null fields are taken from {@code defaults}. */
  public Credentials withDefaults(Credentials defaults) {
    return new Credentials(
        user == null ? defaults.user : user, password == null ? defaults.password : password);
  }

  /** Returns a batch with the AUTH command; empty if there is no password. */
  CommandBatch createAuthBatch() {
    if (password == null) {
      return new CommandBatch();
    }
    return user == null
        ? new CommandBatch().add(AllowedCommand.AUTH, password)
        : new CommandBatch().add(AllowedCommand.AUTH, user, password);
  }

  @Override
  public String toString() {
    return "Login[user=" + user + "]";
  }
}
