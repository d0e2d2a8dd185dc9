package dev.skewscope.collectors.source;

import dev.skewscope.model.error.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** The files or the pipe of a capture, read on a daemon thread that is abandoned on Ctrl-C. */
public record CaptureInput(List<InputFile> files) {
  /** Ctrl-C also ends the upstream process, whose EOF can arrive before the signal. */
  private static final Duration SIGNAL_WAIT = Duration.ofMillis(30);

  /** Consumes the decompressed content of one file. */
  @FunctionalInterface
  public interface StreamConsumer {
    void consume(InputFile file, InputStream in) throws IOException;
  }

  public CaptureInput {
    if (files.stream().map(file -> file.path().toAbsolutePath().normalize()).distinct().count()
        < files.size()) {
      throw new BadInputException("A capture file is named twice, and would be counted twice.");
    }
  }

  /** The subject of a sentence about the whole input. */
  public String getDisplayName() {
    return files.size() == 1 ? files.getFirst().getDisplayName() : "The capture";
  }

  public boolean isPiped() {
    return files.stream().anyMatch(InputFile::isStandardInput);
  }

  /** Returns false if {@code context} was cancelled before {@code consumer} reached the end. */
  public boolean read(CollectionContext context, StreamConsumer consumer) {
    return runReader(context, progress -> readFiles(context, consumer, progress));
  }

  /** As {@link #read}, for a {@code reader} that opens the files itself. */
  public boolean runReader(CollectionContext context, Consumer<ProgressListener> reader) {
    ProgressListener progress = isPiped() ? ProgressListener.NONE : context.progress();
    long totalBytes = files.stream().mapToLong(InputFile::getSize).sum();
    progress.beginPhase("Reading the capture", totalBytes);
    CompletableFuture<Boolean> reachedEnd = new CompletableFuture<>();
    context.cancellation().onCancel(() -> reachedEnd.complete(false));
    Thread.ofPlatform()
        .name("skewscope-capture")
        .daemon()
        .uncaughtExceptionHandler((_, e) -> reachedEnd.completeExceptionally(e))
        .start(() -> {
          reader.accept(progress);
          reachedEnd.complete(!context.cancellation().isCancelled());
        });
    try {
      return reachedEnd.join() && !(isPiped() && context.cancellation().await(SIGNAL_WAIT));
    } catch (CompletionException e) {
      throw e.getCause() instanceof BadInputException badInput ? badInput : e;
    } finally {
      progress.end();
    }
  }

  private void readFiles(
      CollectionContext context, StreamConsumer consumer, ProgressListener progress) {
    for (int index = 0; index < files.size() && !context.cancellation().isCancelled(); index++) {
      InputFile file = files.get(index);
      try (InputStream in = file.open(progress)) {
        consumer.consume(file, in);
      } catch (IOException e) {
        throw file.createReadException("capture", e);
      }
    }
  }
}
