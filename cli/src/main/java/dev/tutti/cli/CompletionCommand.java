package dev.tutti.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints a completion script for bash and zsh.",
    footer = "%nExample:%n  source <(tutti completion)")
final class CompletionCommand implements Runnable {
  @Override
  public void run() {
    IO.print(AutoComplete.bash("tutti", Tutti.createCommandLine()));
  }
}
