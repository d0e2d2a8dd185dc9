package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.snapshot.KeyDetail;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Reads the details of specific keys, such as hot keys, with the same throttling as the scan. */
public final class KeyInspector {
  @SuppressWarnings("ArrayRecordComponent") // Names are bytes, and keys are never compared.
  public record DatabaseKey(int database, byte[] name) {}

  private final ThrottledExecutor executor;
  private final KeyInspectionPolicy policy;
  private final KeyInspectionQueue queue;
  private final TreeMap<Integer, List<KeyInspection>> inspectionsByDatabase = new TreeMap<>();

  KeyInspector(ThrottledExecutor executor, KeyInspectionPolicy policy, KeyInspectionQueue queue) {
    this.executor = executor;
    this.policy = policy;
    this.queue = queue;
  }

  /**
   * Returns details in the order of {@code keys}; {@link KeyDetail#MISSING} for a key that does not
   * exist, and empty for one that could not be sized.
   */
  public static List<Optional<KeyDetail>> inspectKeys(
      Endpoint endpoint,
      ScanSettings settings,
      CancellationToken cancellation,
      List<DatabaseKey> keys) {
    List<Optional<KeyDetail>> details =
        new ArrayList<>(Collections.nCopies(keys.size(), Optional.empty()));
    if (keys.isEmpty()) {
      return details;
    }
    try (RequestPipeline pipeline = RequestPipeline.open(endpoint, cancellation)) {
      KeyInspectionPolicy policy =
          new KeyInspectionPolicy(pipeline.getCapabilities(), settings.keyLimits());
      KeyInspector inspector =
          new KeyInspector(
              new ThrottledExecutor(pipeline, settings.maxLoad(), cancellation),
              policy,
              new KeyInspectionQueue(policy));
      for (int keyIndex = 0; keyIndex < keys.size(); keyIndex++) {
        int index = keyIndex;
        inspector.schedule(
            keys.get(keyIndex),
            -1,
            KeyInspection.InspectionPurpose.DESCRIBE,
            detail -> details.set(index, Optional.of(detail)),
            () -> details.set(index, Optional.of(KeyDetail.MISSING)));
      }
      inspector.runScheduled();
      return details;
    } catch (ServerException | ThrottledExecutor.ScanAbortedException e) {
      // Details are optional in a finding, and the scan reports node failures.
      return details;
    }
  }

  void schedule(
      DatabaseKey key,
      long bytes,
      KeyInspection.InspectionPurpose purpose,
      Consumer<KeyDetail> onDetail) {
    schedule(key, bytes, purpose, onDetail, () -> {});
  }

  private void schedule(
      DatabaseKey key,
      long bytes,
      KeyInspection.InspectionPurpose purpose,
      Consumer<KeyDetail> onDetail,
      Runnable onMissing) {
    Consumer<KeyInspection> onComplete =
        inspection -> {
          if (inspection.isKeyMissing()) {
            onMissing.run();
          }
          Optional.ofNullable(inspection.getDetail())
              .filter(_ -> inspection.getFailure() == null)
              .ifPresent(onDetail);
        };
    inspectionsByDatabase
        .computeIfAbsent(key.database(), _ -> new ArrayList<>())
        .add(new KeyInspection(key.name(), bytes, purpose, policy, onComplete));
  }

  void runScheduled() {
    inspectionsByDatabase.forEach((database, scheduledInspections) -> {
      executor.getPipeline().selectDatabase(database);
      scheduledInspections.forEach(queue::add);
      executor.execute(queue);
    });
  }
}
