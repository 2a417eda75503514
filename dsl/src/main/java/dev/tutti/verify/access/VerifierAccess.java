package dev.tutti.verify.access;

import dev.tutti.access.HiddenMembers;
import dev.tutti.compile.CompilationResult;
import dev.tutti.schedule.Schedule;
import dev.tutti.verify.Ensemble;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Verdict;
import dev.tutti.verify.model.OutputRange;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;

/** The package-private members of {@code dev.tutti.verify} that Tutti's other packages use. */
public final class VerifierAccess {
  private static final HiddenMembers MEMBERS = new HiddenMembers(MethodHandles.lookup());
  private static final MethodHandle COMPILE_ALL_RANKS =
      MEMBERS.findMethod(Scenario.class, "compile");
  private static final MethodHandle COMPILE_RANK =
      MEMBERS.findMethod(Scenario.class, "compile", int.class);
  private static final MethodHandle GET_SPECIFICATION =
      MEMBERS.findMethod(Scenario.class, "contract");
  private static final MethodHandle VERIFY_SCENARIO =
      MEMBERS.findMethod(Scenario.class, "verify", List.class);
  private static final MethodHandle LOCATE_VERTICES =
      MEMBERS.findMethod(Scenario.class, "locateVertices", int.class);
  private static final MethodHandle GET_OUTPUTS = MEMBERS.findMethod(Verdict.class, "outputs");
  private static final MethodHandle CREATE_ENSEMBLE =
      MEMBERS.findConstructor(Ensemble.class, ScheduleGraph.class);
  private static final MethodHandle GET_GRAPH = MEMBERS.findMethod(Ensemble.class, "getGraph");

  private VerifierAccess() {}

  @SuppressWarnings("unchecked") // The member has this type.
  public static List<Schedule> compileAllRanks(Scenario scenario) {
    try {
      return (List<Schedule>) COMPILE_ALL_RANKS.invokeExact(scenario);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static CompilationResult compileRank(Scenario scenario, int rank) {
    try {
      return (CompilationResult) COMPILE_RANK.invokeExact(scenario, rank);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static Specification getSpecification(Scenario scenario) {
    try {
      return (Specification) GET_SPECIFICATION.invokeExact(scenario);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static Verdict verify(Scenario scenario, List<Schedule> schedules) {
    try {
      return (Verdict) VERIFY_SCENARIO.invokeExact(scenario, schedules);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  @SuppressWarnings("unchecked") // The member has this type.
  public static List<String> locateVertices(Scenario scenario, int rank) {
    try {
      return (List<String>) LOCATE_VERTICES.invokeExact(scenario, rank);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  @SuppressWarnings("unchecked") // The member has this type.
  public static List<OutputRange> getOutputs(Verdict verdict) {
    try {
      return (List<OutputRange>) GET_OUTPUTS.invokeExact(verdict);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static Ensemble createEnsemble(ScheduleGraph graph) {
    try {
      return (Ensemble) CREATE_ENSEMBLE.invokeExact(graph);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static ScheduleGraph getGraph(Ensemble ensemble) {
    try {
      return (ScheduleGraph) GET_GRAPH.invokeExact(ensemble);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }
}
