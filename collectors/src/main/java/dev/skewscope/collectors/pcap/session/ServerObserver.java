package dev.skewscope.collectors.pcap.session;

import dev.skewscope.model.redis.CommandEvent;

/** Receives the client traffic of one server. */
public interface ServerObserver {
  /**
   * {@code event} has its reply if that was paired, and is reused after the call. {@code fileIndex}
   * is that of the file with the request.
   */
  void onCommand(CommandEvent event, boolean expectsReply, int fileIndex);

  void onConnectionOpened();

  /**
   * Adds TCP payload bytes, captured or not.
   *
   * @param unparsedRequestBytes the part of {@code requestBytes} whose commands were not counted
   */
  void onBytes(long requestBytes, long replyBytes, long unparsedRequestBytes);
}
