/** Turns packet captures into a snapshot. It has no access to the network. */
@NullMarked
package dev.skewscope.collectors.pcap;

import org.jspecify.annotations.NullMarked;
