package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.RespReader;
import dev.skewscope.model.redis.HashSlots;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the key count of each slot, owned or not, in the selected database. */
final class SlotKeyCountReader implements ThrottledExecutor.RequestSource {
  private final long[] keyCounts = new long[HashSlots.COUNT];
  private int nextSlot;
  private boolean isRefused;

  private SlotKeyCountReader() {}

  /** Empty if the server refuses CLUSTER COUNTKEYSINSLOT. */
  static Optional<long[]> read(ThrottledExecutor executor) {
    SlotKeyCountReader countReader = new SlotKeyCountReader();
    executor.execute(countReader);
    return countReader.isRefused ? Optional.empty() : Optional.of(countReader.keyCounts);
  }

  @Override
  public @Nullable PipelinedRequest nextRequest(int maxSteps) {
    int fromSlot = nextSlot;
    nextSlot = Math.min(HashSlots.COUNT, fromSlot + maxSteps);
    return isRefused || fromSlot == nextSlot ? null : new SlotRangeRequest(fromSlot, nextSlot);
  }

  private final class SlotRangeRequest implements PipelinedRequest {
    private final int fromSlot;
    private final int toSlot;

    SlotRangeRequest(int fromSlot, int toSlot) {
      this.fromSlot = fromSlot;
      this.toSlot = toSlot;
    }

    @Override
    public void write(CommandBatch batch) {
      for (int slot = fromSlot; slot < toSlot; slot++) {
        batch.add(AllowedCommand.CLUSTER_COUNTKEYSINSLOT, Integer.toString(slot));
      }
    }

    @Override
    public void read(RespReader reader) {
      for (int slot = fromSlot; slot < toSlot; slot++) {
        if (reader.next() == RespReader.RespType.INTEGER) {
          keyCounts[slot] = reader.getNumber();
        } else {
          RequestPipeline.throwIfRetryable(
              AllowedCommand.CLUSTER_COUNTKEYSINSLOT, reader.getText());
          isRefused = true;
        }
      }
    }

    @Override
    public int getStepCount() {
      return toSlot - fromSlot;
    }
  }
}
