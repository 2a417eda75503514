/** Drawings of schedules and traces. */
module dev.tutti.show {
  requires dev.tutti.dsl;
  requires com.google.gson;
  requires dev.tutti.shaded;
  requires static jdk.jfr;
  requires static org.jspecify;

  exports dev.tutti.show;
  exports dev.tutti.show.access to
      dev.tutti.api;
  exports dev.tutti.show.model to
      dev.tutti.api;
  exports dev.tutti.trace to
      dev.tutti.api;

  opens dev.tutti.show.model to
      com.google.gson;
  opens dev.tutti.show.render to
      com.google.gson;
  opens dev.tutti.trace to
      com.google.gson;
}
