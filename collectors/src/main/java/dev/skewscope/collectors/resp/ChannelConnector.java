package dev.skewscope.collectors.resp;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens channels, with TLS and authentication, on its own event loops. */
@SuppressWarnings("FutureReturnValueIgnored") // Listeners and shutdown return futures of no use.
final class ChannelConnector implements AutoCloseable {
  static {
    NettyLoggingSetup.useSlf4j();
  }

  private static final int MAX_THREADS = 4;
  private static final ThreadFactory THREAD_FACTORY =
      new DefaultThreadFactory("skewscope-io", true);

  private final EventLoopGroup eventLoops =
      new MultiThreadIoEventLoopGroup(
          Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, MAX_THREADS),
          THREAD_FACTORY,
          NioIoHandler.newFactory());
  private final LettuceInternals lettuce = new LettuceInternals(eventLoops);
  private @Nullable EventLoopGroup corkableLoop;

  /**
   * Completes after the TLS handshake and authentication. Closing {@code rawHandler} cancels the
   * attempt.
   */
  CompletableFuture<?> connect(
      SocketAddress remoteAddress,
      Credentials credentials,
      @Nullable TlsConfig tls,
      RawChannelHandler rawHandler,
      boolean corkable) {
    boolean tcp = remoteAddress instanceof InetSocketAddress;
    ChannelFuture connectFuture =
        (corkable && tcp && TcpCork.isAvailable()
                ? createCorkableBootstrap()
                : createNioBootstrap(tcp))
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
            // A failed write must not close the channel before the server's error message is read.
            .option(ChannelOption.AUTO_CLOSE, false)
            .disableResolver()
            .handler(
                lettuce.createChannelInitializer(
                    remoteAddress, credentials, tcp ? tls : null, rawHandler))
            .connect(remoteAddress);
    Channel channel = connectFuture.channel();
    return toCompletableFuture(connectFuture)
        .thenCompose(_ -> getHandshakeFuture(channel))
        .thenCompose(_ -> LettuceInternals.authenticate(channel, credentials));
  }

  @Override
  public synchronized void close() {
    eventLoops.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    if (corkableLoop != null) {
      corkableLoop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }
  }

  private Bootstrap createNioBootstrap(boolean tcp) {
    return new Bootstrap()
        .group(eventLoops)
        .channelFactory(() -> tcp ? new NioSocketChannel() : new NioDomainSocketChannel());
  }

  private synchronized Bootstrap createCorkableBootstrap() {
    if (corkableLoop == null) {
      corkableLoop =
          new MultiThreadIoEventLoopGroup(1, THREAD_FACTORY, TcpCork.createIoHandlerFactory());
    }
    return new Bootstrap().group(corkableLoop).channelFactory(TcpCork::createChannel);
  }

  private static CompletableFuture<Boolean> getHandshakeFuture(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    return tls == null
        ? CompletableFuture.completedFuture(true)
        : toCompletableFuture(tls.handshakeFuture());
  }

  private static CompletableFuture<Boolean> toCompletableFuture(Future<?> nettyFuture) {
    CompletableFuture<Boolean> result = new CompletableFuture<>();

    nettyFuture.addListener(completed -> {
      if (completed.isSuccess()) {
        result.complete(true);
      } else {
        result.completeExceptionally(completed.cause());
      }
    });
    return result;
  }
}
