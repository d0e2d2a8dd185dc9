/** Reassembles TCP connections, parses RESP, and pairs requests with replies. */
@NullMarked
package dev.skewscope.collectors.pcap.session;

import org.jspecify.annotations.NullMarked;
