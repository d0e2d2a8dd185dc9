package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.RespReader;
import java.util.List;

/**
 * Small commands in one write, which the server executes without interleaving other clients'
 * commands.
 */
record CommandGroupRequest(List<SingleCommandRequest> requests, Runnable onComplete)
    implements PipelinedRequest {
  @Override
  public void write(CommandBatch batch) {
    requests.forEach(request -> request.write(batch));
  }

  @Override
  public void read(RespReader reader) {
    requests.forEach(request -> request.read(reader));
  }

  @Override
  public void finish() {
    onComplete.run();
  }

  @Override
  public int getStepCount() {
    return requests.size();
  }
}
