package dev.skewscope.collectors.resp;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.Slf4JLoggerFactory;

/**
 * With a no-op SLF4J provider, Netty falls back to java.util.logging, which prints stack traces on
 * stderr.
 */
final class NettyLoggingSetup {
  private NettyLoggingSetup() {}

  /** Call it before any class of Netty or Lettuce is used. */
  static void useSlf4j() {
    InternalLoggerFactory.setDefaultFactory(Slf4JLoggerFactory.INSTANCE);
  }
}
