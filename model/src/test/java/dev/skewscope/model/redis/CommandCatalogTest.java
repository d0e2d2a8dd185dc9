package dev.skewscope.model.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CommandCatalogTest {
  @ParameterizedTest
  @EnumSource(CommandTrait.class)
  void everyTraitHasCommands(CommandTrait trait) {
    assertThat(CommandCatalog.getSpecs())
        .anyMatch(spec -> CommandCatalog.hasTrait(spec.command().name(), trait));
  }

  @Test
  void tableAndCatalogShareDefinitionsAndUniqueIds() {
    CommandTable table = CommandTable.createWithBuiltIns();
    assertThat(table.find("evalsha")).isSameAs(CommandCatalog.findSpec("EVALSHA"));
    assertThat(table.find("evalsha").command().role()).isEqualTo(CommandId.Role.SCRIPT);
    assertThat(CommandCatalog.getSpecs())
        .extracting(spec -> spec.command().id())
        .doesNotHaveDuplicates()
        .doesNotContain(0, table.find("MODULE.UNKNOWN").command().id());
  }

  @Test
  void everyFullCollectionReadHasItsOwnAlternative() {
    assertThat(CommandCatalog.getSpecs())
        .extracting(spec -> spec.command().name())
        .filteredOn(CommandCatalog::readsEntireCollection)
        .contains("HGETALL", "SORT", "ZDIFF")
        .doesNotContain("LRANGE", "GET")
        .extracting(CommandCatalog::getAlternativeAdvice)
        .doesNotContain(CommandCatalog.getAlternativeAdvice("LRANGE"));
  }

  @Test
  void sumsOnlyCommandsWithTrait() {
    Map<String, Double> rates = Map.of("AUTH", 1.0, "HELLO", 2.0, "GET", 4.0);
    assertThat(CommandCatalog.sumByTrait(rates, CommandTrait.LOGIN)).isEqualTo(3);
  }
}
