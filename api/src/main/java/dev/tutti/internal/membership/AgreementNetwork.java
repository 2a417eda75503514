package dev.tutti.internal.membership;

/**
 * The links that an {@link Agreement} uses. A link delivers messages in order until it fails, and
 * is never reopened. Each live end of a failed link is notified within a bounded time, by {@link
 * Agreement#onLinkFailed}. No method calls back into the agreement.
 */
public interface AgreementNetwork {
  /** Opens the link to {@code member}, unless that was done before. */
  void connect(Member member);

  /** Connects if necessary. A message on a failed link is dropped. */
  void send(Member member, AgreementMessage message);
}
