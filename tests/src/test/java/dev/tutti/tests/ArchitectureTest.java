package dev.tutti.tests;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.tutti.Codec;
import dev.tutti.Futures;
import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The arrows of docs/architecture.md. */
public class ArchitectureTest {
  public static final Set<String> EXPORTED_PACKAGES =
      Set.of(
          "dev.tutti",
          "dev.tutti.algorithms",
          "dev.tutti.data",
          "dev.tutti.dsl",
          "dev.tutti.launch",
          "dev.tutti.show",
          "dev.tutti.simulate",
          "dev.tutti.verify");

  private static final JavaClasses TUTTI =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/dev/tutti/shaded/"))
          .importPackages("dev.tutti");

  @Test
  void eachLayerUsesOnlyThoseBelowIt() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("data")
        .definedBy(
            "dev.tutti.data..",
            "dev.tutti.memory",
            "dev.tutti.kernel",
            "dev.tutti.hash",
            "dev.tutti.access")
        .layer("schedule")
        .definedBy("dev.tutti.schedule")
        .layer("compiler")
        .definedBy("dev.tutti.compile")
        .layer("transport")
        .definedBy("dev.tutti.transport")
        .layer("engine")
        .definedBy("dev.tutti.engine..")
        .layer("dsl")
        .definedBy("dev.tutti.dsl..", "dev.tutti.verify..", "dev.tutti.simulate")
        .layer("algorithms")
        .definedBy("dev.tutti.algorithms..", "dev.tutti.select")
        .layer("aeron")
        .definedBy("dev.tutti.aeron..")
        .layer("show")
        .definedBy("dev.tutti.show..", "dev.tutti.trace..")
        .layer("api")
        .definedBy("dev.tutti", "dev.tutti.internal..", "dev.tutti.launch..")
        .layer("cli")
        .definedBy("dev.tutti.cli..")
        .whereLayer("data")
        .mayNotAccessAnyLayer()
        .whereLayer("transport")
        .mayOnlyAccessLayers("data")
        .whereLayer("schedule")
        .mayOnlyAccessLayers("data")
        .whereLayer("compiler")
        .mayOnlyAccessLayers("data", "schedule")
        .whereLayer("engine")
        .mayOnlyAccessLayers("data", "schedule", "transport")
        .whereLayer("dsl")
        .mayOnlyAccessLayers("data", "schedule", "compiler")
        .whereLayer("algorithms")
        .mayOnlyAccessLayers("data", "schedule", "compiler", "dsl")
        .whereLayer("aeron")
        .mayOnlyAccessLayers("data", "transport")
        .whereLayer("show")
        .mayOnlyAccessLayers("data", "schedule", "compiler", "engine", "dsl")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .check(TUTTI);
  }

  @Test
  void eachLibraryStaysWhereItsWorkIs() {
    confine("dev.tutti.shaded.aeron..", "dev.tutti.aeron..");
    confine("org.jgrapht..", "dev.tutti.compile");
    confine("picocli..", "dev.tutti.cli..");
    confine("jdk.incubator.vector..", "dev.tutti.kernel");
  }

  @Test
  void onlyTheEngineMovesFrames() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.tutti.engine..", "dev.tutti.aeron..")
        .should()
        .callMethod(Transport.class, "claim", int.class, int.class)
        .check(TUTTI);
  }

  @Test
  void packagesHaveNoCycle() {
    DescribedPredicate<JavaClass> factories =
        belongToAnyOf(Job.class, Codec.class, Futures.class, Rendezvous.class);
    slices()
        .matching("dev.(**)")
        .should()
        .beFreeOfCycles()
        // Their static factories reach the implementations of the public interfaces.
        .ignoreDependency(factories, resideOutsideOfPackage("dev.tutti"))
        .check(TUTTI);
  }

  @Test
  void onlyExportedTypesShareASimpleName() {
    var namesakes =
        TUTTI.stream()
            .filter(type -> !type.isAnonymousClass() && !type.getSimpleName().contains("-"))
            .collect(groupingBy(JavaClass::getSimpleName))
            .values();
    assertThat(namesakes)
        .filteredOn(
            types -> types.size() > 1 && !types.stream().allMatch(ArchitectureTest::isExported))
        .isEmpty();
  }

  @Test
  void exportedTypesMentionNoInternalType() {
    List<String> leaks = new ArrayList<>();
    for (JavaClass type : TUTTI.stream().filter(ArchitectureTest::isExported).toList()) {
      type.getAllRawSuperclasses().stream()
          .filter(ArchitectureTest::isInternal)
          .forEach(_ -> leaks.add(type.getName()));
      for (JavaMember member : type.getMembers()) {
        if (member.getModifiers().contains(JavaModifier.PUBLIC)
            && member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal)) {
          leaks.add(member.getFullName());
        }
      }
    }
    assertThat(leaks).isEmpty();
  }

  private static boolean isExported(JavaClass type) {
    return EXPORTED_PACKAGES.contains(type.getPackageName())
        && type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(ArchitectureTest::isExported).orElse(true);
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().startsWith("dev.tutti") && !isExported(type);
  }

  private static void confine(String library, String... packages) {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(TUTTI);
  }
}
