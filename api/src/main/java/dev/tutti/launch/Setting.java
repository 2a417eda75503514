package dev.tutti.launch;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The one definition of each setting: its option, variable, property and line in the manual. */
public enum Setting {
  RANKS_PER_JVM(Form.COUNT, "1", "How many ranks Job.run starts in each JVM, as threads."),
  TRANSPORT(Form.LINK, "auto", "auto uses IPC within a host, and UDP and TCP between hosts."),
  USING(Form.SPECS, null, "Forces algorithms, such as allreduce=recexch:radix=4."),
  TABLE(
      Form.FILE, null, "Selects algorithms by a table that tutti tune wrote, or mpich or simgrid."),
  TRACE(Form.FILE, null, "Records the job's operations in this file."),
  STALL_REPORT(Form.SECONDS, "30", "Reports a stall after this long without progress."),
  STARTUP_TIMEOUT(Form.SECONDS, "60", "How long a rank waits for the others to arrive."),
  GRACE_PERIOD(
      Form.DELAY, "15", "How long a rank may go on after the job has failed or received SIGTERM."),
  INTERFACE(Form.NAME, null, "The name or address of the interface that reaches the other hosts."),
  ENCRYPTION(Form.SWITCH, "on", "Encrypts data between hosts; off is for trusted networks."),
  RENDEZVOUS(Form.ADDRESS, null, "Where rank 0 listens for ranks on other hosts."),
  SECRET_FILE(Form.FILE, null, "Admits ranks to the rendezvous; else ~/.tutti/secret does."),
  DATAGRAM_LOSS(Form.SHARE, "0", "Drops this share of incoming datagrams, for tests.");

  static final String VARIABLE_PREFIX = "TUTTI_";
  static final String PROPERTY_PREFIX = "tutti.";

  /** The syntax of a value. */
  public enum Form {
    LINK("auto|ipc|udp|network", "auto, ipc, udp or network"),
    SWITCH("on|off", "on or off"),
    SPECS("SPEC", "specs, with spaces between them"),
    COUNT("K", "a whole number from 1 to 256"),
    FILE("FILE", "a file"),
    SECONDS("SECONDS", "a positive number of seconds"),
    DELAY("SECONDS", "a number of seconds that is not negative"),
    NAME("NAME", "a name"),
    ADDRESS("HOST:PORT", "a host and a port, as in node1:29400"),
    SHARE("SHARE", "a number from 0 to under 1");

    private final String label;
    final String expectation;

    Form(String label, String expectation) {
      this.label = label;
      this.expectation = expectation;
    }

    public String label() {
      return label;
    }
  }

  private final Form form;
  private final @Nullable String defaultValue;
  private final String summary;

  Setting(Form form, @Nullable String defaultValue, String summary) {
    this.form = form;
    this.defaultValue = defaultValue;
    this.summary = summary;
  }

  public Form form() {
    return form;
  }

  public String option() {
    return "--" + getKebabCaseName();
  }

  public String variable() {
    return VARIABLE_PREFIX + name();
  }

  public String property() {
    return PROPERTY_PREFIX + getKebabCaseName();
  }

  public String description() {
    return defaultValue == null ? summary : summary + " Default: " + defaultValue + ".";
  }

  /** The option, the variable and the property, for an error message. */
  public String spellings() {
    return option() + " (" + variable() + ", -D" + property() + ")";
  }

  @Nullable String defaultValue() {
    return defaultValue;
  }

  private String getKebabCaseName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
