/** Datatypes, ops and spans; internally, the schedule compiler and the progress engine. */
module dev.tutti.sched {
  requires dev.tutti.shaded;
  requires static jdk.incubator.vector;
  requires java.management;
  requires org.jgrapht.core;
  requires static transitive org.jspecify;

  exports dev.tutti.data;
  exports dev.tutti.access to
      dev.tutti.api,
      dev.tutti.dsl,
      dev.tutti.show;
  exports dev.tutti.compile to
      dev.tutti.api,
      dev.tutti.dsl,
      dev.tutti.show;
  exports dev.tutti.data.access to
      dev.tutti.api;
  exports dev.tutti.engine to
      dev.tutti.api,
      dev.tutti.show;
  exports dev.tutti.engine.call to
      dev.tutti.api,
      dev.tutti.show;
  exports dev.tutti.engine.completion to
      dev.tutti.api;
  exports dev.tutti.engine.state to
      dev.tutti.api,
      dev.tutti.show;
  exports dev.tutti.engine.wire to
      dev.tutti.api;
  exports dev.tutti.hash to
      dev.tutti.api,
      dev.tutti.show;
  exports dev.tutti.kernel to
      dev.tutti.api;
  exports dev.tutti.memory to
      dev.tutti.api,
      dev.tutti.dsl,
      dev.tutti.show;
  exports dev.tutti.schedule to
      dev.tutti.algorithms,
      dev.tutti.api,
      dev.tutti.dsl,
      dev.tutti.show;
  exports dev.tutti.transport to
      dev.tutti.aeron,
      dev.tutti.api;

  opens dev.tutti.memory to
      com.google.gson;
  opens dev.tutti.schedule to
      com.google.gson;
}
