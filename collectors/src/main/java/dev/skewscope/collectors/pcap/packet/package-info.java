/** Reads pcap and pcapng files, and decodes their packets into TCP segments. */
@NullMarked
package dev.skewscope.collectors.pcap.packet;

import org.jspecify.annotations.NullMarked;
