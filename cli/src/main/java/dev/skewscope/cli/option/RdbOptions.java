package dev.skewscope.cli.option;

import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.live.topology.ClusterNodes;
import dev.skewscope.collectors.rdb.RdbDeployment;
import dev.skewscope.collectors.rdb.RdbDump;
import dev.skewscope.collectors.rdb.format.RdbParser;
import dev.skewscope.collectors.rdb.memory.Allocator;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.FileErrors;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of RDB files as targets. */
final class RdbOptions {
  private static final int MAX_DIRECTORY_DEPTH = 2;
  private static final String DUMP_NAME_PATTERN = "(?i)[^.].*\\.rdb(\\.(gz|zst|lz4|xz|bz2|zip))?";

  @Option(
      names = "--cluster-nodes",
      paramLabel = "FILE",
      description =
          "For RDB files: nodes.conf or saved CLUSTER NODES, with the addresses and slot owners.")
  private @Nullable Path clusterNodesFile;

  @Option(
      names = "--jemalloc",
      paramLabel = "BUILD",
      description =
          "For RDB files: the server's allocator, bundled or system (Debian, Ubuntu). Default: by version.")
  private @Nullable Allocator allocator;

  /** Whether the targets are files. Rejects a mix of files and servers. */
  boolean hasFileTargets(ConnectionOptions connection) {
    long fileCount = connection.getTargets().stream().filter(RdbOptions::isFileTarget).count();
    if (fileCount > 0 && fileCount < connection.getTargets().size()) {
      throw new BadInputException("The targets must be all servers or all existing RDB files.");
    } else if (fileCount == 0 && (clusterNodesFile != null || allocator != null)) {
      throw new BadInputException("--cluster-nodes and --jemalloc need RDB files as targets.");
    }
    return fileCount > 0;
  }

  /** The parts of a split collection read different files, so they cannot infer one slot map. */
  RdbDeployment openDeployment(
      ProcessContext context,
      ConnectionOptions connection,
      PlacementOptions placement,
      boolean isSplit) {
    List<RdbDump> dumps =
        connection.getTargets().stream()
            .flatMap(target -> listFiles(Path.of(target)).stream())
            .map(Path::normalize)
            .distinct()
            .map(file -> new RdbDump(new InputFile(file, context.in()), allocator))
            .toList();
    RdbDeployment deployment =
        clusterNodesFile == null
            ? RdbDeployment.ofFiles(dumps)
            : RdbDeployment.ofCluster(dumps, readMembers(clusterNodesFile));
    PlacementOptions.ShardingConfig sharding =
        placement.resolveForFiles(List.copyOf(deployment.dumps().keySet()));
    if (sharding.scheme() != null && clusterNodesFile != null) {
      throw new BadInputException("Give only one of --cluster-nodes and --scheme.");
    } else if (sharding.scheme() != null) {
      deployment =
          deployment.withLayout(
              new DeploymentLayout(DeploymentLayout.Kind.SHARDS, sharding.scheme()));
    } else if (clusterNodesFile == null && !isSplit) {
      deployment = deployment.inferCluster();
    }
    return deployment.withWeights(sharding.weights());
  }

  /** Returns the arguments with which {@code keys} reads the same files. */
  ConnectionInfo describeTargets(ConnectionOptions connection) {
    List<String> options = new ArrayList<>();
    if (clusterNodesFile != null) {
      options.addAll(
          List.of("--cluster-nodes", KeyEscaping.toPrintable(clusterNodesFile.toString())));
    }
    if (allocator != null) {
      options.addAll(List.of("--jemalloc", allocator.name().toLowerCase(Locale.ROOT)));
    }
    return new ConnectionInfo(
        connection.getTargets().stream().map(KeyEscaping::toPrintable).toList(),
        List.of(),
        options,
        null,
        Map.of());
  }

  private static boolean isFileTarget(String target) {
    if (ServerAddresses.isServerAddress(target) && !new File(target).exists()) {
      return false;
    }
    File file = new File(target);
    // A directory in the working directory can have the name of a host, such as redis.
    return target.equals("-")
        || target.startsWith("/dev/fd/")
        || target.equals("/dev/stdin")
        || file.getName().matches(DUMP_NAME_PATTERN)
        || (file.isFile() && (target.matches(".*[/.].*") || hasRdbMagic(file.toPath())))
        || (file.isDirectory() && (target.contains("/") || hasDumps(file.toPath())));
  }

  /** A single dump further down can be the data volume of the host with this name. */
  private static boolean hasDumps(Path directory) {
    return !findDumps(directory, 0).isEmpty()
        || findDumps(directory, MAX_DIRECTORY_DEPTH).size() > 1;
  }

  private static boolean hasRdbMagic(Path file) {
    try (InputStream in = new InputFile(file).open(ProgressListener.NONE)) {
      return RdbParser.hasMagic(in.readNBytes(9));
    } catch (IOException e) {
      throw FileErrors.createReadException("RDB file", file, e);
    }
  }

  private static List<Path> listFiles(Path target) {
    List<Path> files =
        Files.isDirectory(target) ? findDumps(target, MAX_DIRECTORY_DEPTH) : List.of(target);
    if (files.isEmpty()) {
      throw new BadInputException("The directory " + target + " has no *.rdb file.");
    }
    return files;
  }

  /**
   * Searches subdirectories only of a directory without dumps, so that a server's dump.rdb and its
   * AOF base are not two shards. Skips the temp-*.rdb of a save in progress.
   */
  private static List<Path> findDumps(Path directory, int maxDepth) {
    try (Stream<Path> listing = Files.list(directory)) {
      List<Path> entries = listing.sorted().toList();
      List<Path> dumps =
          entries.stream()
              .filter(path ->
                  path.toFile().getName().matches("(?!temp-\\d)" + DUMP_NAME_PATTERN)
                      && Files.isRegularFile(path))
              .toList();
      return dumps.isEmpty() && maxDepth > 0
          ? entries.stream()
              .filter(Files::isDirectory)
              .flatMap(child -> findDumps(child, maxDepth - 1).stream())
              .toList()
          : dumps;
    } catch (IOException e) {
      throw FileErrors.createReadException("directory", directory, e);
    }
  }

  private static List<NodeIdentity> readMembers(Path file) {
    try {
      String text = Files.readString(file).replace("\uFEFF", "").replaceAll("(?m)^vars .*", "");
      return ClusterNodes.parse(text, new Address("127.0.0.1", 6379)).listMembers();
    } catch (IOException e) {
      throw FileErrors.createReadException("cluster node list", file, e);
    } catch (ServerException e) {
      throw new BadInputException(
          file + " is neither nodes.conf nor the output of CLUSTER NODES.", e);
    }
  }
}
