package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.snapshot.ClientShare;

/** What the connections of one client have in common. An unknown attribute is empty. */
record ClientIdentity(String host, String name, String user, String library) {
  private static final int MAX_ATTRIBUTE_LENGTH = 128;

  ClientIdentity {
    name = truncateAttribute(name);
    user = truncateAttribute(user);
    library = truncateAttribute(library);
  }

  ClientShare toShare(double share) {
    return new ClientShare(host, name, user, library, 1, share);
  }

  private static String truncateAttribute(String value) {
    return value.length() <= MAX_ATTRIBUTE_LENGTH
        ? value
        : value.substring(0, MAX_ATTRIBUTE_LENGTH);
  }
}
