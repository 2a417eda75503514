/** Nonblocking collectives for the JVM: the one module that a program requires. */
module dev.tutti.api {
  requires transitive dev.tutti.algorithms;
  requires transitive dev.tutti.show;
  requires transitive chronicle.bytes;
  requires dev.tutti.aeron;
  requires chronicle.core;
  requires dev.tutti.shaded;
  requires jdk.security.auth;
  requires jdk.unsupported;
  requires org.slf4j;
  requires java.management;
  requires static org.jspecify;

  exports dev.tutti;
  exports dev.tutti.launch;
}
