package dev.skewscope.analyzer.attribution;

import dev.skewscope.model.snapshot.ClientShare;
import java.util.List;

/** The measurements of a command, script or channel on one shard. */
public sealed interface CauseDetail permits OperationLoad, ChannelLoad {
  CauseId causeId();

  /** The callers or publishers, largest share first; empty if none was sampled. */
  List<ClientShare> clients();
}
