package dev.tutti.internal.membership;

/** What a failed link proves about the member at its other end. */
public enum LinkFailure {
  /** Its host has closed the link or refused it, so the process has ended or left the job. */
  TERMINATED,
  /** Nothing: the member may be running, and may reach the others. */
  UNREACHABLE
}
