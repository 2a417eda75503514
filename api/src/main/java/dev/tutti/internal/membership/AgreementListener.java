package dev.tutti.internal.membership;

/** Receives the results of an {@link Agreement}. No method may call back into it. */
public interface AgreementListener {
  /** A round has ended, and this member is in the next one. */
  void onDecided(Decision decision);

  /** The current round cannot include the member in {@code slot}. At most once in a round. */
  void onLossDetected(int slot);

  /** This member is out of the job, and must close its links. No other call follows. */
  void onExcluded(String reason);
}
