package dev.skewscope.reports.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.simulate.SimulationResult;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.RunFailure;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.PageHeaderView;
import dev.skewscope.reports.html.view.PageView;
import dev.skewscope.reports.html.view.StatListView;
import dev.skewscope.reports.html.view.StatusStyle;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Writes each command's result as one page of at most 2 MiB. */
public final class HtmlReport {
  static final int MAX_BYTES = 2 << 20;

  private static final String TEMPLATE_PACKAGE = "dev.skewscope.reports.html.templates";

  private HtmlReport() {}

  /** The page of an audit, or of a MONITOR capture. */
  public static void write(AnalysisResult report, OutputStream out) throws IOException {
    write(limits -> ReportPage.buildPage(report, limits), out);
  }

  public static void write(RebalancePlan plan, OutputStream out) throws IOException {
    write(limits -> new PlanPage(plan, limits).buildPage(), out);
  }

  public static void write(SimulationResult simulation, OutputStream out) throws IOException {
    write(limits -> new SimulationPage(simulation, limits).buildPage(), out);
  }

  /** The page of {@code diff}, from the later snapshot's report against the earlier one. */
  public static void writeDiff(AnalysisResult report, OutputStream out) throws IOException {
    write(limits -> DiffPage.buildPage(report, limits), out);
  }

  /** The page of a run that ended without a report. */
  public static String formatFailure(RunFailure failure) {
    PageHeaderView header =
        new PageHeaderView(
            StatusStyle.WARNING,
            new Badge("Incomplete", StatusStyle.WARNING),
            List.of(),
            List.of(),
            "The run failed, so nothing was checked.",
            List.of(KeyEscaping.toPrintable(failure.message())),
            null,
            new StatListView(List.of()),
            List.of());
    PageView page =
        new PageView("Failed run", DisplayFormat.formatTime(failure.time()), header, List.of());
    return new String(render(page, Assets.load()), UTF_8);
  }

  private static void write(Function<PageLimits, PageView> page, OutputStream out)
      throws IOException {
    // On a cold JVM, hashing the chart library takes about as long as building the panels.
    CompletableFuture<Assets> assets = CompletableFuture.supplyAsync(Assets::load);
    PageLimits limits = PageLimits.DEFAULT;
    byte[] html = render(page.apply(limits), assets.join());
    while (html.length > MAX_BYTES && !limits.equals(limits.reduceLimits())) {
      limits = limits.reduceLimits();
      html = render(page.apply(limits), assets.join());
    }
    out.write(html);
  }

  private static byte[] render(PageView page, Assets assets) {
    StringOutput html = new StringOutput(1 << 20);
    TemplateEngine.createPrecompiled(null, ContentType.Html, null, TEMPLATE_PACKAGE)
        .render("page.jte", Map.of("page", page, "assets", assets), html);
    return html.toString().getBytes(UTF_8);
  }
}
