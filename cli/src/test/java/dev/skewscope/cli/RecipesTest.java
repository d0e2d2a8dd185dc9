package dev.skewscope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecipesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "github-actions.yml",
        "gitlab-ci.yml",
        "kubernetes-cronjob.yaml",
        "kubernetes-analyze-job.yaml",
        "crontab",
        "skewscope.service"
      })
  void recipesLogOnlyMaskedNames(String recipe) {
    assertThat(Path.of(System.getProperty("skewscope.root"), "docs/recipes", recipe))
        .content()
        .containsPattern("(?m)^[^#\\n]*--format[ =]markdown");
  }
}
