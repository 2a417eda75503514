/** The catalogue of algorithms. */
module dev.tutti.algorithms {
  requires transitive dev.tutti.dsl;
  requires static org.jspecify;

  exports dev.tutti.algorithms;
  exports dev.tutti.select to
      dev.tutti.api;
}
