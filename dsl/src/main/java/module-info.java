/** The language of algorithms, its verifier and its simulator. */
module dev.tutti.dsl {
  requires transitive dev.tutti.sched;
  requires dev.tutti.shaded;
  requires static org.jspecify;

  exports dev.tutti.dsl;
  exports dev.tutti.simulate;
  exports dev.tutti.verify;
  exports dev.tutti.dsl.access to
      dev.tutti.api;
  exports dev.tutti.dsl.batch to
      dev.tutti.api;
  exports dev.tutti.dsl.layout to
      dev.tutti.api;
  exports dev.tutti.dsl.template to
      dev.tutti.api;
  exports dev.tutti.verify.access to
      dev.tutti.algorithms,
      dev.tutti.show;
  exports dev.tutti.verify.model to
      dev.tutti.api,
      dev.tutti.show;

  opens dev.tutti.simulate to
      com.google.gson;
  opens dev.tutti.verify to
      com.google.gson;
}
