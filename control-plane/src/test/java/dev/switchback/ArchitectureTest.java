package dev.switchback;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String[] EDGES = {
    "dev.switchback.redis..",
    "dev.switchback.sql..",
    "dev.switchback.api..",
    "dev.switchback.cli..",
    "dev.switchback.launch..",
    "dev.switchback.drill..",
    "dev.switchback.sandbox.."
  };
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.switchback");

  @Test
  void theDomainKnowsNoEdge() {
    noClasses()
        .that()
        .resideOutsideOfPackages(EDGES)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(EDGES)
        .check(CODE);
  }

  @Test
  void theDomainKnowsNoLibraryOfAnEdge() {
    noClasses()
        .that()
        .resideOutsideOfPackages(EDGES)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "redis.clients..", "org.jdbi..", "java.sql..", "io.javalin..", "picocli..")
        .check(CODE);
  }

  @Test
  void onlyTheDrillKnowsTheSandbox() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.switchback.drill..", "dev.switchback.sandbox..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.switchback.sandbox..")
        .check(CODE);
  }

  @Test
  void nothingInTheDomainDependsOnTheLedger() {
    noClasses()
        .that()
        .resideOutsideOfPackages(EDGES)
        .and()
        .resideOutsideOfPackage("dev.switchback.ledger..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.switchback.ledger..")
        .check(CODE);
  }
}
