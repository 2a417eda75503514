package dev.tutti.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Restriction;
import dev.tutti.dsl.access.DslAccess;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpecTest {
  @Test
  void everyEntryIsDescribedAndParsesBackFromItsSpec() {
    assertThat(Catalogue.all()).hasSizeGreaterThanOrEqualTo(60).doesNotHaveDuplicates();
    for (Algorithm entry : Catalogue.all()) {
      assertThat(Catalogue.parse(entry.spec())).isEqualTo(entry);
      Algorithm.About about = entry.about();
      assertThat(new String[] {about.summary(), about.source(), about.rounds(), about.bytes()})
          .as(entry.spec())
          .doesNotContain("");
    }
  }

  @Test
  void caseSpacesAndOrderDoNotMatter() {
    assertThat(Catalogue.parse(" AllToAllV = Scattered : Batch_Size = 2 , bblock=+4 ").spec())
        .isEqualTo("alltoallv=scattered:bblock=4,batch_size=2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ring                                  | expected collective=algorithm
          allreduc=ring                         | barrier, bcast, reduce, allreduce
          scan=ring                             | its algorithms are chain, recursive_doubling
          alltoallv=scattered:window=2          | its parameters are bblock, batch_size
          allreduce=ring:radix=2                | it has none
          alltoallv=scattered:bblock=0          | bblock must be at least 1, but is 0
          alltoallv=scattered:batch_size=-1     | batch_size must be at least 1, but is -1
          allreduce=recexch:radix=1             | radix must be at least 2
          allreduce=recexch:radix=four          | radix must be a whole number
          allreduce=recexch:radix=9999999999    | radix must be a whole number
          allreduce=recexch:radix               | expected key=value
          allreduce=recexch:radix=2,radix=3     | sets radix twice
          """)
  void rejectsInvalidSpecAndListsValidValues(String spec, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Catalogue.parse(spec))
        .withMessageContaining(message);
  }

  @Test
  void restrictionRejectsCallWithoutFallback() {
    Op ordered = Op.ordered("concatenate", (_, _, _) -> {});
    Call call = Call.of(Collective.ALLREDUCE, Datatype.INT64, 8, ordered);
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            DslAccess.compile(Catalogue.parse("allreduce=ring"), call, 0, Placement.oneHost(4)))
        .withMessageContainingAll("allreduce=ring", "commutative", "concatenate");
  }

  @Test
  void powerOfTwoRestrictionRejectsOtherRankCounts() {
    Algorithm restricted =
        Catalogue.parse("barrier=recexch").needing(Restriction.POWER_OF_TWO_RANKS);

    assertThat(
            IntStream.rangeClosed(1, 9)
                .filter(n -> restricted.refusal(Call.barrier(), n).isEmpty()))
        .containsExactly(1, 2, 4, 8);
  }
}
