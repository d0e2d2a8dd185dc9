package dev.skewscope.collectors.live.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.List;
import java.util.Map;

/** For bin/fuzz: any INFO yields printable text and finite, non-negative values. */
public final class InfoFuzzer {
  private InfoFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    for (String prefix : List.of("", "db0:", "db0_distrib_strings_sizes:", "used_cpu_user:")) {
      InfoReply info = InfoReply.parse(prefix + new String(bytes, UTF_8));
      ServerInfo server =
          ServerInfoParser.createServerInfo(
              info, ServerInfoParser.parseIntegerFields(info), Map.of(), List.of());
      assertThat(server.toString()).doesNotContainPattern("\\p{Cntrl}");
      assertThat(info.getCpuSeconds()).isFinite();
      server
          .keySizes()
          .forEach(sizes -> assertThat(sizes.buckets()).allMatch(bucket -> bucket.from() >= 0));
    }
  }
}
