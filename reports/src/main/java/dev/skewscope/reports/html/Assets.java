package dev.skewscope.reports.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.text.TextResources;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;

/**
 * The styles and scripts that are inlined in every page.
 *
 * @param policy a content security policy that allows these, by their hashes, and nothing else
 */
public record Assets(
    String styles, String library, String libraryLicense, String scripts, String policy) {
  private static final String D3 = "/META-INF/resources/webjars/d3/7.9.0/";
  private static final List<String> STYLES =
      List.of("theme", "page", "header", "findings", "bars", "charts", "tables", "print");

  /** They share one module scope, and the last one initializes the others. */
  private static final List<String> SCRIPTS =
      List.of(
          "units",
          "widgets",
          "page",
          "filters",
          "csv",
          "tables",
          "slot-grid",
          "heatmap",
          "treemap",
          "histogram",
          "lines",
          "main");

  static Assets load() {
    String styles = concatenateResources("styles/", STYLES, ".css");
    String library = readResource(D3 + "dist/d3.min.js");
    String scripts = concatenateResources("scripts/", SCRIPTS, ".js");
    String policy =
        String.join(
            "; ",
            "default-src 'none'",
            "script-src " + computeCspHash(library) + " " + computeCspHash(scripts),
            "style-src " + computeCspHash(styles),
            "img-src data:",
            "base-uri 'none'",
            "form-action 'none'");
    return new Assets(styles, library, readResource(D3 + "LICENSE"), scripts, policy);
  }

  private static String concatenateResources(String directory, List<String> names, String suffix) {
    StringJoiner joined = new StringJoiner("\n");
    for (String name : names) {
      joined.add(readResource(directory + name + suffix));
    }
    return joined.toString();
  }

  // The CSP hashes need LF line endings, since a browser normalizes them before it hashes the text.
  private static String readResource(String resource) {
    return TextResources.readText(Assets.class, resource);
  }

  private static String computeCspHash(String text) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256.", e);
    }
  }
}
