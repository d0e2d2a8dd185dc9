package dev.skewscope.cli.command;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.OptionSpec;

/** Renders a long option list under headings. */
final class OptionSections {
  private static final int MAX_UNGROUPED_OPTIONS = 20;

  private record OptionSection(String heading, List<String> optionNames) {
    OptionSection(String heading, String optionNames) {
      this(heading, List.of(optionNames.split(" ")));
    }
  }

  private static final List<OptionSection> SECTIONS =
      List.of(
          new OptionSection(
              "Keys", "--quick --max-load --prefer-replicas --no-scan --pattern --cluster-nodes"),
          new OptionSection(
              "Traffic and clients",
              "--observe --no-monitor --track-hotkeys --pcap --port --no-clients"),
          new OptionSection("Limits", "--duration --cooldown --max-duration --timeout --shard"),
          new OptionSection("Gate", "--fail-on --baseline --policy --name"),
          new OptionSection(
              "Output",
              "--output --format --quiet --redact --junit --markdown --prometheus --history --keep"),
          new OptionSection("Connection", "-h -p -s --user --pass-file --askpass --pass --map"),
          new OptionSection(
              "TLS",
              "--tls --cacert --cacertdir --tls-ciphers --tls-ciphersuites --cert --key --sni --insecure"),
          new OptionSection("Sentinel", "--sentinel-master --sentinel-user --sentinel-pass-file"),
          new OptionSection(
              "Sharding",
              "--weight --twemproxy --pool --twemproxy-on-arm --codis --scheme --hash --hash-tag --vnodes --slots --ranges --ring-name"));

  private OptionSections() {}

  /** Options that belong to no section come first, without a heading. */
  static String renderOptions(Help help) {
    List<OptionSpec> ungroupedOptions = new ArrayList<>(help.commandSpec().options());
    ungroupedOptions.removeIf(OptionSpec::hidden);
    if (ungroupedOptions.size() <= MAX_UNGROUPED_OPTIONS) {
      return help.optionList();
    }
    StringBuilder sections = new StringBuilder();
    for (OptionSection section : SECTIONS) {
      List<OptionSpec> options =
          section.optionNames().stream()
              .map(help.commandSpec()::findOption)
              .filter(ungroupedOptions::remove)
              .toList();
      if (!options.isEmpty()) {
        sections.append(help.createHeading("%n" + section.heading() + ":%n"));
        sections.append(help.optionListExcludingGroups(options));
      }
    }
    return help.optionListExcludingGroups(ungroupedOptions) + sections;
  }
}
