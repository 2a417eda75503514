package dev.tutti.select;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Trait;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A list of selection rules. A call uses the first rule that matches and whose algorithm supports
 * it; if there is none, the default table applies. Thread-safe.
 */
public final class SelectionTable {
  /** A table's first line, which gives the version of its format. */
  public static final String HEADER = "tutti-table 1";

  /** The directive that allows algorithms without reproducible floating-point results. */
  private static final String FORCING = "forcing";

  private static final int MAX_BYTES = 1 << 20;
  private static final SelectionTable DEFAULT = createBuiltIn("default", DefaultTable.TEXT);

  private final String name;
  private final String text;
  private final boolean forcing;
  private final long digest;

  /** A built-in table's rules are parsed on first use, to shorten start-up. */
  private final Map<Collective, List<SelectionRule>> rules = new ConcurrentHashMap<>();

  private SelectionTable(String name, String text, boolean forcing, long digest) {
    this.name = name;
    this.text = text;
    this.forcing = forcing;
    this.digest = digest;
  }

  public static SelectionTable getDefault() {
    return DEFAULT;
  }

  /**
   * Loads the built-in table named default, simgrid or mpich, or else a file.
   *
   * @throws IllegalArgumentException if the table is invalid; the message gives the line number
   */
  public static SelectionTable load(String nameOrPath) {
    String name = nameOrPath.toLowerCase(Locale.ROOT);
    return switch (name) {
      case "default" -> DEFAULT;
      case "simgrid" -> createBuiltIn(name, ReferenceTables.SIMGRID);
      case "mpich" -> createBuiltIn(name, ReferenceTables.MPICH);
      default -> parse(nameOrPath, readFile(nameOrPath));
    };
  }

  private static String readFile(String path) {
    try (InputStream file = new FileInputStream(path)) {
      byte[] bytes = file.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IllegalArgumentException(path + " is over 1 MiB, the limit for a table");
      }
      return new String(bytes, UTF_8);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read the table "
              + e.getMessage()
              + "; the built-in ones are default, simgrid and mpich",
          e);
    }
  }

  /** Parses a table. {@code name} appears in error messages and in selection reasons. */
  public static SelectionTable parse(String name, String text) {
    List<SelectionRule> all = new ArrayList<>();
    var digest = new CRC32C();
    boolean hasHeader = false;
    boolean forcing = false;
    List<String> lines = text.replace("\ufeff", "").lines().toList();
    for (int line = 1; line <= lines.size(); line++) {
      String content = lines.get(line - 1).split("#", 2)[0].strip();
      String normalized = String.join(" ", SelectionRule.tokenize(content));
      if (normalized.isEmpty()) {
        continue;
      }
      digest.update((normalized.replace(" ", "") + "\n").getBytes(UTF_8));
      try {
        if (!hasHeader) {
          requireHeader(normalized);
          hasHeader = true;
        } else if (normalized.equals(FORCING)) {
          forcing = true;
        } else {
          all.add(new SelectionRule(line, content));
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(name + ", line " + line + ": " + e.getMessage(), e);
      }
    }
    if (!hasHeader) {
      throw new IllegalArgumentException(name + " is empty; a table starts with '" + HEADER + "'");
    }
    var table = new SelectionTable(name, text, forcing, digest.getValue());
    for (Collective collective : Collective.values()) {
      table.rules.put(
          collective,
          all.stream().filter(rule -> rule.algorithm.collective() == collective).toList());
    }
    return table;
  }

  private static SelectionTable createBuiltIn(String name, String text) {
    return new SelectionTable(
        name, text, text.contains("\n" + FORCING + "\n"), Integer.toUnsignedLong(text.hashCode()));
  }

  private static void requireHeader(String line) {
    if (!line.equals(HEADER)) {
      throw new IllegalArgumentException(
          line.startsWith("tutti-table ")
              ? "this version of Tutti reads '" + HEADER + "', not '" + line + "'"
              : "a table is UTF-8 text that starts with '" + HEADER + "'");
    }
  }

  public String name() {
    return name;
  }

  /** Returns the original text, including comments. */
  public String text() {
    return text;
  }

  /**
   * Returns a checksum for ranks to compare. For a file, it ignores comments, spacing and letter
   * case.
   */
  public long digest() {
    return digest;
  }

  List<SelectionRule> getRules(Collective collective) {
    List<SelectionRule> parsed = rules.get(collective);
    if (parsed == null) {
      parsed = new ArrayList<>();
      String start = collective.toString().concat("=");
      String[] lines = text.split("\n", -1);
      for (int line = 1; line <= lines.length; line++) {
        if (lines[line - 1].startsWith(start)) {
          parsed.add(new SelectionRule(line, lines[line - 1]));
        }
      }
      rules.put(collective, parsed);
    }
    return parsed;
  }

  /**
   * Returns why a rule of this table cannot select {@code algorithm} for the call, or null if it
   * can.
   */
  @Nullable String findSkipReason(Algorithm algorithm, Call call, Placement placement) {
    for (var restriction : algorithm.restrictions()) {
      if (!restriction.allows(call, placement.size())) {
        return "needs ".concat(restriction.need());
      }
    }
    // A user-defined op may round, regardless of the type.
    boolean mayRound =
        call.op() != null && (call.type().isFloatingPoint() || !call.op().isBuiltIn());
    return mayRound && !forcing && !algorithm.has(Trait.CANONICAL_TREE)
        ? "does not reduce in the canonical tree"
        : null;
  }
}
