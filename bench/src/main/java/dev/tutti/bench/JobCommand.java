package dev.tutti.bench;

import java.util.List;

/** The command line of a benchmark job, and the name by which error messages refer to it. */
record JobCommand(String name, List<String> arguments) {}
