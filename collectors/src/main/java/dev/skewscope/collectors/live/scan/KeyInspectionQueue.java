package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.RespReader;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The queue of key inspections in the selected database. A refused command is not sent again. */
final class KeyInspectionQueue implements ThrottledExecutor.RequestSource {
  private record PendingStep(KeyInspection inspection, KeyInspection.InspectionStep step) {}

  private final KeyInspectionPolicy policy;
  private final Deque<PendingStep> pendingSteps = new ArrayDeque<>();
  private final Map<AllowedCommand, CommandBatch.KeyCommand> encodedCommands =
      new EnumMap<>(AllowedCommand.class);
  private final Map<AllowedCommand, ServerException> refusals = new EnumMap<>(AllowedCommand.class);

  KeyInspectionQueue(KeyInspectionPolicy policy) {
    this.policy = policy;
  }

  void add(KeyInspection inspection) {
    KeyInspection.InspectionStep step = inspection.getNextStep();
    ServerException refusal = step == null ? null : refusals.get(inspection.getCommand(step));
    if (step == null) {
      inspection.finish();
    } else if (refusal == null) {
      pendingSteps.add(new PendingStep(inspection, step));
    } else {
      inspection.handleError(step, refusal);
      add(inspection);
    }
  }

  boolean isRefused(AllowedCommand command) {
    return refusals.containsKey(command);
  }

  @Override
  public @Nullable PipelinedRequest nextRequest(int maxSteps) {
    if (pendingSteps.isEmpty()) {
      return null;
    }
    InspectionRequest request = new InspectionRequest();
    while (!pendingSteps.isEmpty() && request.stepCount < maxSteps) {
      request.add(pendingSteps.removeFirst());
    }
    return request;
  }

  /** The next step of each of several inspections. */
  private final class InspectionRequest implements PipelinedRequest {
    private final List<PendingStep> batchedSteps = new ArrayList<>();
    private final List<RespValue> replies = new ArrayList<>();
    private int stepCount;

    void add(PendingStep pendingStep) {
      batchedSteps.add(pendingStep);
      stepCount += pendingStep.inspection().getStepCount(pendingStep.step());
    }

    @Override
    public void write(CommandBatch batch) {
      for (PendingStep pendingStep : batchedSteps) {
        if (pendingStep.inspection().needsAsking()) {
          batch.add(AllowedCommand.ASKING);
        }
        if (pendingStep.step() == KeyInspection.InspectionStep.NODE_MEMORY) {
          batch.add(AllowedCommand.INFO, "memory");
          continue;
        }
        if (pendingStep.step() == KeyInspection.InspectionStep.NO_TOUCH) {
          batch.add(AllowedCommand.CLIENT_NO_TOUCH, "ON");
          continue;
        }
        CommandBatch.KeyCommand command =
            switch (pendingStep.step()) {
              case SIZE -> policy.getUsageCommand();
              case DEEP_SIZE -> KeyInspectionPolicy.DEEP_USAGE;
              default ->
                  encodedCommands.computeIfAbsent(
                      getCommand(pendingStep), name -> new CommandBatch.KeyCommand(name));
            };
        batch.add(command, pendingStep.inspection().key);
      }
    }

    @Override
    public void read(RespReader reader) {
      replies.clear();
      for (PendingStep pendingStep : batchedSteps) {
        if (pendingStep.inspection().needsAsking()) {
          reader.read();
        }
        RespValue reply = reader.read();
        if (reply.isError()) {
          RequestPipeline.throwIfRetryable(getCommand(pendingStep), reply.asString());
        }
        replies.add(reply);
      }
    }

    @Override
    public void finish() {
      for (int index = 0; index < batchedSteps.size(); index++) {
        PendingStep pendingStep = batchedSteps.get(index);
        RespValue reply = replies.get(index);
        if (reply.isError()) {
          ServerException error = ServerException.of(getCommand(pendingStep), reply.asString());
          if (error.getKind() == ErrorKind.REFUSED) {
            refusals.put(getCommand(pendingStep), error);
          }
          pendingStep.inspection().handleError(pendingStep.step(), error);
        } else {
          pendingStep.inspection().handleReply(pendingStep.step(), reply);
        }
        KeyInspectionQueue.this.add(pendingStep.inspection());
      }
    }

    @Override
    public int getStepCount() {
      return stepCount;
    }
  }

  private static AllowedCommand getCommand(PendingStep pendingStep) {
    return pendingStep.inspection().getCommand(pendingStep.step());
  }
}
