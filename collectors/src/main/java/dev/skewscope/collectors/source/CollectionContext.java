package dev.skewscope.collectors.source;

/**
 * What every source receives for one run.
 *
 * @param toolVersion skewscope's version, for the snapshot's metadata
 */
public record CollectionContext(
    String toolVersion, ProgressListener progress, CancellationToken cancellation) {

  /** Creates a context that reports no progress and has its own cancellation token. */
  public static CollectionContext createSilent(String toolVersion) {
    return new CollectionContext(toolVersion, ProgressListener.NONE, new CancellationToken());
  }
}
