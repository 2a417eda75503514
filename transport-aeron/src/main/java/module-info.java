/** Tutti's transport over Aeron. It exports nothing to programs. */
module dev.tutti.aeron {
  requires dev.tutti.sched;
  requires dev.tutti.shaded;
  requires jdk.net;
  requires static org.jspecify;

  exports dev.tutti.aeron to
      dev.tutti.api;
  exports dev.tutti.aeron.common to
      dev.tutti.api;
  exports dev.tutti.aeron.control to
      dev.tutti.api;
  exports dev.tutti.aeron.crypto to
      dev.tutti.api;
}
