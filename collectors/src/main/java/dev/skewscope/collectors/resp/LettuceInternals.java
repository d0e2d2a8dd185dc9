package dev.skewscope.collectors.resp;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.ConnectionBuilder;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslConnectionBuilder;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.event.EventBus;
import io.lettuce.core.event.EventPublisherOptions;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandEncoder;
import io.lettuce.core.protocol.CommandHandler;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.DefaultEndpoint;
import io.lettuce.core.protocol.RedisProtocolException;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.SocketAddressResolver;
import io.lettuce.core.tracing.Tracing;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.resolver.AddressResolverGroup;
import io.netty.util.Timer;
import io.netty.util.concurrent.EventExecutorGroup;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The only user of Lettuce's internal API. Assembles a channel's pipeline without RedisClient,
 * which would load Reactor, a DNS client and proxies for 600 commands at startup, and whose
 * watchdog would reconnect automatically.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The command's own future reports the result.
final class LettuceInternals {
  private final ClientResources resources;

  LettuceInternals(EventExecutorGroup executors) {
    resources = new MinimalClientResources(executors);
  }

  /** Whether {@code failure} reports a reply that is not valid RESP. */
  static boolean isProtocolError(Throwable failure) {
    return failure instanceof RedisProtocolException;
  }

  ChannelHandler createChannelInitializer(
      SocketAddress remoteAddress,
      Credentials credentials,
      @Nullable TlsConfig tls,
      RawChannelHandler rawHandler) {
    List<ChannelHandler> handlers;
    if (credentials.password() == null) {
      rawHandler.enableRawMode();
      handlers = List.of(rawHandler);
    } else {
      ClientOptions options = ClientOptions.builder().autoReconnect(false).build();
      DefaultEndpoint endpoint = new DefaultEndpoint(options, resources);
      endpoint.setConnectionFacade(new RedisChannelHandler<>(endpoint, Duration.ZERO) {});
      handlers =
          List.of(
              rawHandler, new CommandEncoder(), new CommandHandler(options, resources, endpoint));
    }
    if (tls == null) {
      ConnectionBuilder plainBuilder =
          new ConnectionBuilder() {
            @Override
            protected List<ChannelHandler> buildHandlers() {
              return handlers;
            }
          };
      return plainBuilder.clientResources(resources).build(remoteAddress);
    }
    SslConnectionBuilder tlsBuilder =
        new SslConnectionBuilder() {
          @Override
          protected List<ChannelHandler> buildHandlers() {
            return handlers;
          }
        };
    InetSocketAddress peer = tls.getPeerAddress((InetSocketAddress) remoteAddress);
    RedisURI verification = new RedisURI();
    verification.setVerifyPeer(tls.isVerifyPeer());
    tlsBuilder
        .ssl(verification)
        .clientResources(resources)
        .clientOptions(ClientOptions.builder().sslOptions(tls.createOptions(peer)).build());
    return tlsBuilder.build(peer);
  }

  static CompletableFuture<String> authenticate(Channel channel, Credentials credentials) {
    if (credentials.password() == null) {
      return CompletableFuture.completedFuture("");
    }
    CommandArgs<String, String> arguments = new CommandArgs<>(StringCodec.UTF8);
    if (credentials.user() != null) {
      arguments.addValue(credentials.user());
    }
    AsyncCommand<String, String, String> auth =
        new AsyncCommand<>(
            new io.lettuce.core.protocol.Command<>(
                CommandType.AUTH,
                new StatusOutput<>(StringCodec.UTF8),
                arguments.addValue(credentials.password())));
    channel.writeAndFlush(auth);
    CompletableFuture<String> authResult = new CompletableFuture<>();
    auth.whenComplete((reply, failure) -> {
      if (failure == null) {
        authResult.complete(reply);
      } else if (failure instanceof RedisCommandExecutionException || isProtocolError(failure)) {
        authResult.completeExceptionally(failure);
      }
    });
    channel.closeFuture().addListener(_ -> authResult.cancel(false));
    return authResult;
  }

  /**
   * Only the resources that Lettuce's pipeline uses. The default implementation starts six threads.
   */
  private record MinimalClientResources(EventExecutorGroup eventExecutorGroup)
      implements ClientResources {
    @Override
    public CommandLatencyRecorder commandLatencyRecorder() {
      return CommandLatencyRecorder.disabled();
    }

    @Override
    public Tracing tracing() {
      return Tracing.disabled();
    }

    @Override
    public NettyCustomizer nettyCustomizer() {
      return new NettyCustomizer() {};
    }

    @Override
    public Builder mutate() {
      throw createUnsupportedException();
    }

    @Override
    public Future<Boolean> shutdown() {
      throw createUnsupportedException();
    }

    @Override
    public Future<Boolean> shutdown(long quietPeriod, long timeout, TimeUnit unit) {
      throw createUnsupportedException();
    }

    @Override
    public AddressResolverGroup<?> addressResolverGroup() {
      throw createUnsupportedException();
    }

    @Override
    public EventPublisherOptions commandLatencyPublisherOptions() {
      throw createUnsupportedException();
    }

    @Override
    public int computationThreadPoolSize() {
      throw createUnsupportedException();
    }

    @Override
    public EventBus eventBus() {
      throw createUnsupportedException();
    }

    @Override
    public EventLoopGroupProvider eventLoopGroupProvider() {
      throw createUnsupportedException();
    }

    @Override
    public int ioThreadPoolSize() {
      throw createUnsupportedException();
    }

    @Override
    public Delay reconnectDelay() {
      throw createUnsupportedException();
    }

    @Override
    public SocketAddressResolver socketAddressResolver() {
      throw createUnsupportedException();
    }

    @Override
    public Timer timer() {
      throw createUnsupportedException();
    }

    private static UnsupportedOperationException createUnsupportedException() {
      return new UnsupportedOperationException("Only RedisClient and its watchdog need this.");
    }
  }
}
