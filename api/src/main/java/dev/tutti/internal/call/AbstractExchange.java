package dev.tutti.internal.call;

import dev.tutti.Statistics;
import java.util.function.Supplier;

/** What a halo and a route share: a context in which their calls match, until they are closed. */
public abstract class AbstractExchange {
  protected final CallIssuer issuer;
  protected final CallCompiler compiler;
  private boolean closed;

  protected AbstractExchange(CallIssuer issuer, CallCompiler compiler) {
    this.issuer = issuer;
    this.compiler = compiler;
  }

  public final Statistics measure() {
    return new DefaultStatistics(issuer);
  }

  public final void close() {
    closed = true;
  }

  @Override
  public final String toString() {
    return issuer.context().name();
  }

  /** Returns the issuer, or rejects the call if this object is closed. */
  protected final CallIssuer requireOpen() {
    return issuer.requireOpen(closed);
  }

  /** Runs {@code binding}, and rejects the call if it throws or this object is closed. */
  protected final BoundCall bindOrReject(Supplier<BoundCall> binding) {
    return requireOpen().checkOrReject(binding);
  }
}
