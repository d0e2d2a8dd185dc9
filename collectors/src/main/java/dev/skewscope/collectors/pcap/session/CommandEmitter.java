package dev.skewscope.collectors.pcap.session;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import dev.skewscope.model.redis.ArgumentBuffer;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.redis.CommandSpec;
import dev.skewscope.model.redis.KeyAccessType;
import org.jspecify.annotations.Nullable;

/**
 * Turns one connection's exchanges into command events for its server. Byte counts are withheld
 * until a command shows that this is a client connection.
 */
final class CommandEmitter {
  private static final int MAX_DATABASE = 65_535;

  long requestBytes;
  long replyBytes;
  long unparsedRequestBytes;
  boolean isNewConnection;

  private final SessionContext context;
  private final TcpEndpoint client;
  private final TcpEndpoint server;
  private @Nullable ServerObserver observer;
  private byte[] origin = {};
  private int hostLength;
  private int database;

  CommandEmitter(SessionContext context, TcpEndpoint client, TcpEndpoint server) {
    this.context = context;
    this.client = client;
    this.server = server;
  }

  boolean hasEmitted() {
    return observer != null;
  }

  boolean isServerKnown() {
    return observer != null || context.findServer(server) != null;
  }

  void emitCommand(Exchange exchange) {
    context.release(exchange);
    // Lines of other protocols, such as HTTP's GET, parse as inline commands.
    if (exchange.isInline && !isServerKnown() && !isAcceptedCommand(exchange)) {
      return;
    }
    ServerObserver target = observer == null ? connectToServer() : observer;
    if (fillEvent(context.event, exchange)) {
      target.onCommand(context.event, exchange.expectsReply, exchange.fileIndex);
    } else {
      unparsedRequestBytes += exchange.arguments.getTotalBytes();
    }
    flushCounts(target);
    updateDatabase(exchange);
  }

  /** {@code listeningPort} is the replica's own port, or 0 if it is unknown. */
  void emitReplicationLink(int listeningPort) {
    context.addReplicationLink(client.withPort(listeningPort), server);
  }

  /** Reports the remaining bytes, such as the messages that a subscriber received. */
  void flushCounts() {
    ServerObserver target = context.findServer(server);
    if (target != null) {
      flushCounts(target);
    }
  }

  private void flushCounts(ServerObserver target) {
    if (isNewConnection) {
      target.onConnectionOpened();
    }
    target.onBytes(requestBytes, replyBytes, unparsedRequestBytes);
    isNewConnection = false;
    requestBytes = 0;
    replyBytes = 0;
    unparsedRequestBytes = 0;
  }

  private ServerObserver connectToServer() {
    String host = client.formatHost();
    hostLength = host.length();
    origin = (host + ":" + client.port()).getBytes(US_ASCII);
    observer = context.findOrAddServer(server);
    return observer;
  }

  /** Returns false if the keys exceed the limits of {@link ArgumentBuffer}. */
  private boolean fillEvent(CommandEvent event, Exchange exchange) {
    ArgumentBuffer arguments = exchange.arguments;
    // An unknown name that no server has accepted may be a mistyped password.
    CommandSpec spec =
        exchange.spec.command().role() == CommandId.Role.UNKNOWN && !hasSucceeded(exchange)
            ? context.otherCommand
            : exchange.spec;
    event.setTime(0, exchange.timestampMicros, database);
    event.setOrigin(origin, 0, origin.length, hostLength);
    event.setCommand(spec.command(), arguments.getTotalBytes(), arguments.getBuffer());
    event.setReply(exchange.reply);
    if (!arguments.isOverLimit()) {
      spec.keySpec()
          .findKeys(
              arguments,
              index ->
                  arguments.addKey(index, getAccessType(exchange, event.getKeyCount()), event));
      // MONITOR does not show rejected commands, whose subcommand could be any text.
      if (exchange.reply == null
          || hasSucceeded(exchange)
          || spec.command().role() == CommandId.Role.SCRIPT) {
        spec.setOperands(arguments, event);
      }
    }
    return !arguments.isOverLimit();
  }

  /** A script's commands are not on the wire, so each declared key counts as one access. */
  private static KeyAccessType getAccessType(Exchange exchange, int keyIndex) {
    KeyAccessType access = exchange.spec.getAccessType(keyIndex, exchange.arguments);
    if (access != KeyAccessType.DECLARED) {
      return access;
    }
    return exchange.getName().endsWith("_RO") ? KeyAccessType.READ : KeyAccessType.WRITE;
  }

  private void updateDatabase(Exchange exchange) {
    if (exchange.reply != null && !hasSucceeded(exchange)) {
      return;
    }
    switch (exchange.getName()) {
      case "SELECT" -> database = Math.min(MAX_DATABASE, exchange.arguments.parseCount(1));
      case "RESET" -> database = 0;
      default -> {}
    }
  }

  private static boolean isAcceptedCommand(Exchange exchange) {
    return exchange.reply != null && exchange.spec.command().role() != CommandId.Role.UNKNOWN;
  }

  private static boolean hasSucceeded(Exchange exchange) {
    return exchange.reply != null && exchange.reply.kind() != CommandReply.Kind.ERROR;
  }
}
