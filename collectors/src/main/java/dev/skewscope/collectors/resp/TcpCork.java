package dev.skewscope.collectors.resp;

import io.netty.channel.Channel;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;

/** Linux's TCP_CORK, which the JDK lacks. The native epoll library is loaded on first use. */
final class TcpCork {
  private TcpCork() {}

  static boolean isAvailable() {
    return Epoll.isAvailable();
  }

  static IoHandlerFactory createIoHandlerFactory() {
    return EpollIoHandler.newFactory();
  }

  static Channel createChannel() {
    return new EpollSocketChannel();
  }

  static boolean isSupported(Channel channel) {
    return channel instanceof EpollSocketChannel;
  }

  static void setCorked(Channel channel, boolean corked) {
    if (channel.isActive()) {
      ((EpollSocketChannel) channel).config().setTcpCork(corked);
    }
  }
}
