package dev.skewscope.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String MODEL = "dev.skewscope.model..";
  private static final String ANALYZER = "dev.skewscope.analyzer..";
  private static final String COLLECTORS = "dev.skewscope.collectors..";
  private static final String REPORTS = "dev.skewscope.reports..";
  private static final String EXECUTOR = "dev.skewscope.executor..";
  private static final String CLI = "dev.skewscope.cli..";

  private static final JavaClasses PRODUCTION_CLASSES =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
          .importPackages("dev.skewscope");

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("model")
        .definedBy(MODEL)
        .layer("analyzer")
        .definedBy(ANALYZER)
        .layer("collectors")
        .definedBy(COLLECTORS)
        .layer("reports")
        .definedBy(REPORTS)
        .layer("executor")
        .definedBy(EXECUTOR)
        .layer("cli")
        .definedBy(CLI)
        .whereLayer("analyzer")
        .mayOnlyBeAccessedByLayers("reports", "executor", "cli")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("collectors")
        .mayOnlyBeAccessedByLayers("executor", "cli")
        .whereLayer("reports")
        .mayOnlyBeAccessedByLayers("cli")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void onlyApplyReachesExecutor() {
    String applyClasses = "dev\\.skewscope\\.cli\\.command\\.Apply(Command|Output)";
    noClasses()
        .that()
        .resideOutsideOfPackage(EXECUTOR)
        .and()
        .haveNameNotMatching(applyClasses)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(EXECUTOR)
        .check(PRODUCTION_CLASSES);
    noClasses()
        .that()
        .haveNameNotMatching(applyClasses + "|.*\\.RootCommand")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(applyClasses)
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void eachLibraryStaysInItsModule() {
    noClasses()
        .that()
        .resideOutsideOfPackages(COLLECTORS, EXECUTOR)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.lettuce..", "io.netty..")
        .check(PRODUCTION_CLASSES);
    assertUsedOnlyIn(
        REPORTS, "tools.jackson..", "com.fasterxml.jackson..", "org.yaml..", "gg.jte..");
    assertUsedOnlyIn(CLI, "picocli..");
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.skewscope.(**)").should().beFreeOfCycles().check(PRODUCTION_CLASSES);
  }

  @Test
  void topLevelClassNamesAreUnique() {
    assertThat(
            PRODUCTION_CLASSES.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void pipelineDoesNotUsePicocli() {
    noClasses()
        .that()
        .resideInAPackage("dev.skewscope.cli.pipeline")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("picocli..", "dev.skewscope.cli.option", "dev.skewscope.cli.command")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void lettuceInternalsAreUsedInOneClass() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.LettuceInternals(\\$.*)?")
        .and()
        .resideInAPackage("dev.skewscope.collectors..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.lettuce\\.core\\.((protocol|resource|internal)\\..*|(Ssl)?ConnectionBuilder|RedisChannelHandler)")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void analyzerDoesNoIo() {
    noClasses()
        .that()
        .resideInAnyPackage(MODEL, ANALYZER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.nio.channels..", "java.net..")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("java\\.io\\.(File.*|RandomAccessFile|PrintStream|Console)")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void analyzerReadsNoClock() {
    DescribedPredicate<JavaMethodCall> readsAClock =
        DescribedPredicate.describe(
            "it reads a clock",
            call ->
                call.getTargetOwner().getName().startsWith("java.")
                    && call.getName()
                        .matches("now|nanoTime|currentTimeMillis|systemUTC|systemDefaultZone"));
    noClasses()
        .that()
        .resideInAnyPackage(MODEL, ANALYZER)
        .should()
        .callMethodWhere(readsAClock)
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void everyHandWrittenPackageIsNullMarked() {
    assertThat(
            PRODUCTION_CLASSES.stream()
                .filter(type ->
                    !type.getSimpleName().startsWith("Jte")
                        && !type.getPackage().isAnnotatedWith(NullMarked.class))
                .map(type -> type.getPackageName()))
        .isEmpty();
  }

  private static void assertUsedOnlyIn(String module, String... libraries) {
    noClasses()
        .that()
        .resideOutsideOfPackage(module)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(libraries)
        .check(PRODUCTION_CLASSES);
  }
}
