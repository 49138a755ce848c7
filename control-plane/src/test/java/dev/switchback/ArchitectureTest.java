package dev.switchback;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.switchback");

  private static final DescribedPredicate<JavaClass> PLUMBING =
      within("config", "crypto", "files", "http", "json", "part", "process", "redis", "sql")
          .or(resideInAnyPackage("dev.switchback"));
  private static final DescribedPredicate<JavaClass> WIRING = within("cli", "daemon");

  /** Whatever is new counts as a capability, so no package escapes the rules. */
  private static final DescribedPredicate<JavaClass> CAPABILITIES =
      resideInAnyPackage("dev.switchback..").and(DescribedPredicate.not(PLUMBING.or(WIRING)));

  private static final DescribedPredicate<JavaClass> STORES = named("(Redis|Sql)(?!Config)\\w*");

  /** They join rules to stores and to HTTP. */
  private static final DescribedPredicate<JavaClass> EDGES =
      named("\\w+(Part|Routes|Metrics|Checks)|ProbeRun|GatewayFiles");

  private static DescribedPredicate<JavaClass> within(String... packages) {
    return resideInAnyPackage(
        Stream.of(packages).map(name -> "dev.switchback." + name + "..").toArray(String[]::new));
  }

  /** With the classes inside them. */
  private static DescribedPredicate<JavaClass> named(String simpleName) {
    return nameMatching("dev\\.switchback\\..*\\.(" + simpleName + ")(\\$.*)?").forSubtype();
  }

  @ParameterizedTest
  @ValueSource(strings = {"dev.(**)", "dev.switchback.(*).."})
  void noPackagesFormACycle(String packages) {
    slices().matching(packages).should().beFreeOfCycles().check(CODE);
  }

  @Test
  void plumbingKnowsNoCapability() {
    noClasses().that(PLUMBING).should().dependOnClassesThat(CAPABILITIES).check(CODE);
  }

  @Test
  void onlyWiringKnowsWiring() {
    noClasses().that(PLUMBING.or(CAPABILITIES)).should().dependOnClassesThat(WIRING).check(CODE);
  }

  @Test
  void rulesKnowNoStoreAndNoServer() {
    DescribedPredicate<JavaClass> connections =
        within("redis", "sql")
            .and(DescribedPredicate.not(named("\\w+Config")))
            .or(
                resideInAnyPackage(
                    "redis.clients..",
                    "org.jdbi..",
                    "java.sql..",
                    "io.javalin..",
                    "io.prometheus.."));
    noClasses()
        .that(CAPABILITIES.and(DescribedPredicate.not(STORES.or(EDGES))))
        .should()
        .dependOnClassesThat(connections.or(STORES).or(named("\\w+(Part|Routes)|DaemonContext")))
        .check(CODE);
  }

  @Test
  void noCapabilityNeedsTheOptionalLedger() {
    noClasses()
        .that(CAPABILITIES.and(DescribedPredicate.not(within("ledger"))))
        .should()
        .dependOnClassesThat(within("ledger"))
        .check(CODE);
  }

  @Test
  void nothingKnowsAParticularProvider() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.switchback.provider.*..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.switchback.provider.*..")
        .check(CODE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Refusal",
        "config.ProviderConfig",
        "config.Secret",
        "config.Section",
        "config.Values",
        "provider.Callback",
        "provider.CallbackRefusal",
        "provider.Fault",
        "provider.Order",
        "provider.OrderState",
        "provider.Provider",
        "provider.ProviderAccount",
        "provider.ProviderException"
      })
  void theTypesThatUsersProvidersAreWrittenAgainstStayWhereTheyAre(String name) throws Exception {
    assertThat(Class.forName("dev.switchback." + name)).isPublic();
  }
}
