module org.example.app {
  requires dev.tutti.api;

  // Codec.ofRecord reads and creates this package's records.
  opens org.example.app;
}
