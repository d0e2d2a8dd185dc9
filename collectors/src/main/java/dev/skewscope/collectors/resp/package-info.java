/** Connections, TLS, the command allow-list, and the parsers of RESP, INFO and CLIENT LIST. */
@NullMarked
package dev.skewscope.collectors.resp;

import org.jspecify.annotations.NullMarked;
