package dev.skewscope.collectors.live.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import org.junit.jupiter.api.Test;

class DatasetSizeTest {
  private static final InfoReply EMPTY = InfoReply.parse("");
  private static final InfoReply SMALL = InfoReply.parse("used_memory_dataset:500\r\n");
  private static final InfoReply LARGE = InfoReply.parse("used_memory_dataset:900\r\n");

  @Test
  void excludesKeysDeletedOrCreatedDuringScan() {
    assertThat(DatasetSize.computeBytes(LARGE, SMALL, EMPTY)).hasValue(500);
    assertThat(DatasetSize.computeBytes(SMALL, LARGE, EMPTY)).hasValue(500);
  }

  @Test
  void excludesSearchIndexes() {
    InfoReply redis = InfoReply.parse("search_used_memory_indexes:600\r\n");
    InfoReply valkey = InfoReply.parse("search_used_memory_bytes:700\r\n");
    assertThat(DatasetSize.computeBytes(LARGE, LARGE, redis)).hasValue(300);
    assertThat(DatasetSize.computeBytes(LARGE, LARGE, valkey)).hasValue(200);
  }

  @Test
  void isUnknownWithoutInfoField() {
    assertThat(DatasetSize.computeBytes(EMPTY, LARGE, EMPTY)).isEmpty();
  }
}
