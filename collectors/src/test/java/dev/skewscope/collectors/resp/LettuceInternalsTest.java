package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.RedisCommandExecutionException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Fails if an upgrade of Lettuce changes the internal behaviour that connections rely on. */
class LettuceInternalsTest {
  private static final Credentials CREDENTIALS = new Credentials("user", "pw");

  private final RawChannelHandler rawHandler = new RawChannelHandler(new SelfTrafficCounters());

  @Test
  void sendsOnlyAuthAndThenPassesRawBytes() throws InterruptedException {
    EmbeddedChannel channel = createChannel(null);
    assertThat(channel.outboundMessages()).isEmpty();

    CompletableFuture<String> result = LettuceInternals.authenticate(channel, CREDENTIALS);
    assertThat(readOutbound(channel)).isEqualTo("*3\r\n$4\r\nAUTH\r\n$4\r\nuser\r\n$2\r\npw\r\n");
    writeInbound(channel, "+OK\r\n");
    assertThat(result).isCompletedWithValue("OK");

    rawHandler.enableRawMode();
    rawHandler.write("PING\r\n".getBytes(UTF_8), 6);
    assertThat(readOutbound(channel)).isEqualTo("PING\r\n");
    writeInbound(channel, "+PONG\r\n");
    assertThat(rawHandler.read(new byte[16], 0, 16, 0)).isEqualTo(7);
    assertThat(channel.outboundMessages()).isEmpty();
  }

  @Test
  void reportsRejectedPassword() {
    assertThat(authenticateWithReply("-WRONGPASS invalid\r\n").exceptionNow())
        .isInstanceOf(RedisCommandExecutionException.class);
  }

  @Test
  void failsOnReplyThatIsNotResp() {
    assertThat(authenticateWithReply("HTTP/1.1 400 Bad Request\r\n")).isCompletedExceptionally();
  }

  @Test
  void placesTlsFirstAndAddsNoOtherHandler() {
    EmbeddedChannel channel = createChannel(TlsConfig.createDefault());

    assertThat(channel.pipeline().toMap().values())
        .extracting(handler -> handler.getClass().getSimpleName())
        .isEqualTo(List.of("SslHandler", "RawChannelHandler", "CommandEncoder", "CommandHandler"));
    assertThat(
            channel
                .pipeline()
                .get(SslHandler.class)
                .engine()
                .getSSLParameters()
                .getEndpointIdentificationAlgorithm())
        .isEqualTo("HTTPS");
  }

  private CompletableFuture<String> authenticateWithReply(String reply) {
    EmbeddedChannel channel = createChannel(null);
    CompletableFuture<String> result = LettuceInternals.authenticate(channel, CREDENTIALS);
    writeInbound(channel, reply);
    return result;
  }

  private EmbeddedChannel createChannel(TlsConfig tls) {
    return new EmbeddedChannel(
        new LettuceInternals(ImmediateEventExecutor.INSTANCE)
            .createChannelInitializer(
                InetSocketAddress.createUnresolved("localhost", 6379),
                CREDENTIALS,
                tls,
                rawHandler));
  }

  private static void writeInbound(EmbeddedChannel channel, String text) {
    channel.writeInbound(Unpooled.copiedBuffer(text, UTF_8));
  }

  private static String readOutbound(EmbeddedChannel channel) {
    ByteBuf bytes = channel.readOutbound();
    String text = bytes.toString(UTF_8);
    bytes.release();
    return text;
  }
}
