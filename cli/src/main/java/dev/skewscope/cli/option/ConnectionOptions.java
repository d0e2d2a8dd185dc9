package dev.skewscope.cli.option;

import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.live.topology.AddressMap;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.live.topology.TargetUri;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.resp.TlsConfig;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.reports.files.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The targets and connection options, named as in redis-cli where it has the same option. */
public final class ConnectionOptions {
  @Parameters(
      paramLabel = "TARGET",
      arity = "0..*",
      description =
          "A URI, host:port or socket. One cluster node finds the rest; several standalone servers"
              + " are the shards of one deployment. audit, collect and keys also take RDB files, or"
              + " a directory of them.")
  private List<String> targets = new ArrayList<>();

  @Option(names = "-h", paramLabel = "HOST", description = "A target's host.")
  private @Nullable String host;

  @Option(names = "-p", paramLabel = "PORT", description = "The port for -h. Default: 6379.")
  private @Nullable String port;

  @Option(names = "-s", paramLabel = "SOCKET", description = "A target's unix socket.")
  private @Nullable String socket;

  @Option(names = "-u", paramLabel = "URI", hidden = true)
  private List<String> uris = new ArrayList<>();

  @Option(names = "-c", hidden = true, description = "A cluster is found without it.")
  boolean cluster;

  @Option(names = "--user", paramLabel = "NAME", description = "The ACL user to log in as.")
  private @Nullable String user;

  @Option(
      names = "--pass-file",
      paramLabel = "FILE",
      description = "Read the password from this file. Default: REDISCLI_AUTH.")
  private @Nullable Path passwordFile;

  @Option(names = "--askpass", description = "Ask for the password, or read it from stdin.")
  private boolean askPassword;

  @Option(
      names = {"-a", "--pass", "--password"},
      paramLabel = "PASSWORD",
      description = "The password itself, which other users of this machine can see.")
  private @Nullable String password;

  @Option(names = "--tls", description = "Use TLS, as rediss:// and the next eight options do.")
  private boolean tls;

  @Option(
      names = "--cacert",
      paramLabel = "FILE",
      description = "The CA certificate to trust, as PEM.")
  private List<Path> caFiles = new ArrayList<>();

  @Option(
      names = "--cacertdir",
      paramLabel = "DIR",
      description = "A directory of CA certificates.")
  private @Nullable Path caDirectory;

  @Option(names = "--tls-ciphers", paramLabel = "A:B", description = "The ciphers for TLS 1.2.")
  private @Nullable String tls12Ciphers;

  @Option(
      names = "--tls-ciphersuites",
      paramLabel = "A:B",
      description = "The ciphers for TLS 1.3.")
  private @Nullable String tls13Suites;

  @Option(
      names = "--cert",
      paramLabel = "FILE",
      description = "The client certificate for mutual TLS.")
  private @Nullable Path certificate;

  @Option(names = "--key", paramLabel = "FILE", description = "The private key for --cert.")
  private @Nullable Path key;

  @Option(names = "--sni", paramLabel = "NAME", description = "The server name to send and verify.")
  private @Nullable String serverName;

  @Option(names = "--insecure", description = "Do not verify the servers' certificates.")
  private boolean insecure;

  @Option(
      names = {"--map", "--address-map"},
      paramLabel = "FROM=TO",
      split = ",",
      description = "Where to reach an address that the deployment announces. FROM may be *.")
  private List<String> addressMappings = new ArrayList<>();

  @Option(
      names = "--sentinel-master",
      paramLabel = "NAME",
      split = ",",
      description = "The targets are Sentinels; read the primaries with these names.")
  private List<String> sentinelMasters = new ArrayList<>();

  @Option(
      names = "--sentinel-user",
      paramLabel = "NAME",
      description = "The ACL user for the Sentinels.")
  private @Nullable String sentinelUser;

  @Option(
      names = "--sentinel-pass-file",
      paramLabel = "FILE",
      description =
          "Read the Sentinels' password from this file. Default: SKEWSCOPE_SENTINEL_AUTH.")
  private @Nullable Path sentinelPasswordFile;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The timeout for each reply. Default: 10s.")
  private @Nullable String timeout;

  /** Returns the targets in command-line order. */
  public List<TargetUri> parseTargets() {
    return parseTargetsFrom(0);
  }

  /** Like {@link #parseTargets}, without the positional parameters before {@code firstIndex}. */
  public List<TargetUri> parseTargetsFrom(int firstIndex) {
    List<TargetUri> parsedTargets = new ArrayList<>();
    Stream.concat(targets.stream().skip(firstIndex), uris.stream())
        .forEach(text -> parsedTargets.addAll(TargetUri.parse(text)));
    if (socket != null) {
      parsedTargets.add(TargetUri.of(Address.ofSocket(socket)));
    } else if (host != null || port != null) {
      if (host == null && !parsedTargets.isEmpty()) {
        throw new BadInputException("-p requires -h. Write a target's port as host:port.");
      }
      String name = Objects.requireNonNullElse(host, "127.0.0.1");
      boolean bareIpv6 = name.matches("[^\\[]*:.*:.*");
      parsedTargets.addAll(
          TargetUri.parse((bareIpv6 ? "[" + name + "]" : name) + (port == null ? "" : ":" + port)));
    }
    return parsedTargets;
  }

  public Duration getTimeout() {
    return timeout == null
        ? ConnectionFactory.DEFAULT_TIMEOUT
        : OptionParsers.parsePositiveDuration("--timeout", timeout);
  }

  /**
   * {@code poolPassword} comes from a proxy's configuration. It overrides the environment, but not
   * an option.
   */
  public ConnectionConfig createConnectionConfig(
      ProcessContext context,
      List<TargetUri> servers,
      @Nullable ShardingScheme scheme,
      @Nullable String poolPassword) {
    AddressMap addressMap = AddressMap.parse(addressMappings);
    boolean useTls = isTlsRequested();
    TlsConfig tlsConfig =
        useTls
            ? TlsConfig.of(listCaFiles(), certificate, key, serverName, !insecure)
                .withCiphers(tls12Ciphers, tls13Suites)
            : null;
    Credentials credentials =
        new Credentials(user, readPasswordOption(context))
            .withDefaults(new Credentials(null, poolPassword))
            .withDefaults(
                new Credentials(null, PasswordSources.fromEnvironment(context, "REDISCLI_AUTH")))
            .withDefaults(
                new Credentials(null, PasswordSources.fromEnvironment(context, "VALKEYCLI_AUTH")));
    String sentinelPassword =
        sentinelPasswordFile == null
            ? PasswordSources.fromEnvironment(context, "SKEWSCOPE_SENTINEL_AUTH")
            : PasswordSources.fromFile(sentinelPasswordFile);
    return new ConnectionConfig(
        servers,
        credentials,
        tlsConfig,
        addressMap,
        sentinelMasters,
        new Credentials(sentinelUser, sentinelPassword),
        scheme);
  }

  /** Describes how {@code config}, which these options created, reached {@code nodeAddresses}. */
  ConnectionInfo describeConnection(
      ProcessContext context, ConnectionConfig config, List<String> nodeAddresses) {
    TargetUri seed = config.targets().getFirst();
    List<String> options = new ArrayList<>();
    if (isTlsRequested() || seed.tls()) {
      options.add("--tls");
    }
    caFiles.forEach(file -> addOption(options, "--cacert", file));
    addOption(options, "--cacertdir", caDirectory);
    addOption(options, "--cert", certificate);
    addOption(options, "--key", key);
    addOption(options, "--sni", serverName);
    addOption(options, "--tls-ciphers", tls12Ciphers);
    addOption(options, "--tls-ciphersuites", tls13Suites);
    if (insecure) {
      options.add("--insecure");
    }
    Credentials credentials = seed.credentials().withDefaults(config.credentials());
    // Both programs read REDISCLI_AUTH. A password from anywhere else has to be typed.
    if (credentials.password() != null
        && !credentials
            .password()
            .equals(PasswordSources.fromEnvironment(context, "REDISCLI_AUTH"))) {
      options.add("--askpass");
    }
    List<String> mapOptions = new ArrayList<>();
    addressMappings.forEach(mapping -> addOption(mapOptions, "--map", mapping));
    return new ConnectionInfo(
        List.of(seed.address().toString()),
        options,
        mapOptions,
        credentials.user(),
        config.addressMap().mapAddresses(nodeAddresses));
  }

  private static void addOption(List<String> options, String name, @Nullable Object value) {
    if (value != null) {
      options.addAll(List.of(name, value.toString()));
    }
  }

  private List<Path> listCaFiles() {
    if (caDirectory == null) {
      return List.copyOf(caFiles);
    }
    try (Stream<Path> entries = Files.list(caDirectory)) {
      // OpenSSL reads the files that are named by their subject's hash.
      List<Path> files =
          entries
              .filter(
                  file -> file.getFileName().toString().matches("\\p{XDigit}{8}\\.\\d+|.*\\.crt"))
              .filter(Files::isRegularFile)
              .toList();
      if (files.isEmpty()) {
        throw new BadInputException(
            "--cacertdir " + caDirectory + " has no *.crt file, and none from openssl rehash.");
      }
      return Stream.concat(caFiles.stream(), files.stream()).toList();
    } catch (IOException e) {
      throw FileErrors.createReadException("certificate directory", caDirectory, e);
    }
  }

  private @Nullable String readPasswordOption(ProcessContext context) {
    if (Stream.of(askPassword, passwordFile != null, password != null)
            .filter(isSet -> isSet)
            .count()
        > 1) {
      throw new BadInputException("Give only one of --askpass, --pass-file and --pass.");
    } else if (askPassword) {
      return PasswordSources.fromPrompt(context);
    }
    return passwordFile == null ? password : PasswordSources.fromFile(passwordFile);
  }

  List<String> getSentinelServices() {
    return sentinelMasters;
  }

  /** Whether an option, as opposed to a URI, requests TLS. */
  boolean isTlsRequested() {
    return tls
        || insecure
        || !caFiles.isEmpty()
        || Stream.of(caDirectory, certificate, key, serverName, tls12Ciphers, tls13Suites)
            .anyMatch(Objects::nonNull);
  }

  List<String> getTargets() {
    return targets;
  }
}
