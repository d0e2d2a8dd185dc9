package dev.skewscope.cli.watch;

import dev.skewscope.cli.pipeline.PipelineConfig;
import dev.skewscope.cli.pipeline.ReportWriter;
import dev.skewscope.cli.pipeline.ResolvedPolicy;
import dev.skewscope.collectors.live.CollectionConfig;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one {@code watch}.
 *
 * @param collection how an incident is sampled
 * @param duration null to run until cancelled
 * @param exports the outputs that each incident's report replaces
 */
public record WatchConfig(
    CollectionConfig collection,
    ResolvedPolicy resolvedPolicy,
    String defaultDeploymentName,
    PipelineConfig.History history,
    List<ReportWriter> exports,
    Duration cooldown,
    @Nullable Duration duration) {}
