import dev.skewscope.cli.command.RootCommand;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.codegen.docgen.manpage.ManPageGenerator;

/**
 * Writes the completion script and the man pages' AsciiDoc into the directory {@code arguments[0]}.
 */
void main(String[] arguments) throws IOException {
  Path outputDirectory = Files.createDirectories(Path.of(arguments[0]));
  CommandLine commandLine = RootCommand.createFullCommandLine();
  Files.writeString(
      outputDirectory.resolve("skewscope"), AutoComplete.bash("skewscope", commandLine));
  System.exit(
      ManPageGenerator.generateManPage(
          outputDirectory.toFile(), null, new boolean[0], false, commandLine.getCommandSpec()));
}
