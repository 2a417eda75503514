package dev.tutti.launch.rendezvous;

import dev.tutti.aeron.BootstrapExchange;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Adds the job's number, which names its trace, to the launcher's exchange.
 *
 * @param jobNumber 0 if this rank does not know it; the exchange sets it to the maximum of all
 *     ranks
 */
record JobNumberExchange(BootstrapExchange exchange, AtomicInteger jobNumber)
    implements BootstrapExchange {
  /** Occurs in no bootstrap record or summary. */
  private static final char SEPARATOR = ':';

  @Override
  public String exchangeSummary(String bootstrapRecord, Function<List<String>, String> summarizer) {
    String summary =
        exchange.exchangeSummary(
            prependNumber(jobNumber.get(), bootstrapRecord),
            lines ->
                prependNumber(
                    lines.stream().mapToInt(JobNumberExchange::parseNumber).max().orElse(0),
                    summarizer.apply(
                        lines.stream().map(JobNumberExchange::removeNumber).toList())));
    jobNumber.set(parseNumber(summary));
    return removeNumber(summary);
  }

  private static String prependNumber(int number, String line) {
    return number == 0 ? line : Integer.toString(number) + SEPARATOR + line;
  }

  private static int parseNumber(String line) {
    int separatorIndex = findSeparator(line);
    return separatorIndex < 0 ? 0 : Integer.parseInt(line, 0, separatorIndex, 10);
  }

  private static String removeNumber(String line) {
    return line.substring(findSeparator(line) + 1);
  }

  /** Returns -1 unless a number precedes it, so that the transport reports a corrupt line. */
  private static int findSeparator(String line) {
    int index = line.indexOf(SEPARATOR);
    return index > 0 && line.substring(0, index).matches("\\d{1,9}") ? index : -1;
  }
}
