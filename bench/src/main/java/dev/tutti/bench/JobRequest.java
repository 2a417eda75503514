package dev.tutti.bench;

/** A request, without its duration, to the job of {@code command}. */
record JobRequest(JobCommand command, String text) {}
