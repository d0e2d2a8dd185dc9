package dev.skewscope.collectors;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.live.poll.ClientListFuzzer;
import dev.skewscope.collectors.live.poll.InfoFuzzer;
import dev.skewscope.collectors.live.topology.ClusterNodesFuzzer;
import dev.skewscope.collectors.resp.RespReaderFuzzer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** Runs the fuzz targets on seeded input that is built from tokens of their formats. */
class FuzzTargetsTest {
  @Provide
  Arbitrary<byte[]> generateFragments() {
    return Arbitraries.of(
            "\r\n",
            "\n",
            " ",
            ":",
            ",",
            "=",
            "-",
            "*",
            "$",
            "+",
            "0",
            "1",
            "5",
            "16384",
            "9999",
            "P",
            "99999999999999999999",
            "[",
            "]",
            "->-",
            "@",
            "a",
            "\033",
            "é",
            "omem=",
            "addr=",
            "flags=O")
        .list()
        .ofMaxSize(14)
        .map(parts -> String.join("", parts).getBytes(UTF_8));
  }

  @Property(seed = "51", tries = 3000)
  void parsersThrowOnlyServerException(@ForAll("generateFragments") byte[] bytes) {
    RespReaderFuzzer.fuzzerTestOneInput(bytes);
    ClusterNodesFuzzer.fuzzerTestOneInput(bytes);
    ClientListFuzzer.fuzzerTestOneInput(bytes);
    InfoFuzzer.fuzzerTestOneInput(bytes);
  }

  @Test
  void keySizeBucketDoesNotOverflow() {
    InfoFuzzer.fuzzerTestOneInput("9999P=1".getBytes(UTF_8));
  }
}
