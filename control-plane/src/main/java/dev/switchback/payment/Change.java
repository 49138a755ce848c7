package dev.switchback.payment;

/** One entry of Redis's stream: what happened, and the attempt as it was afterwards. */
public record Change(String entry, Payment payment, Step step) {
  public boolean isConflict() {
    return step.event().equals("conflict");
  }

  public boolean closesConflict() {
    return step.event().equals("conflict_closed");
  }

  /** It was made before Redis lost data, and what happened since did not build on it. */
  public boolean isGivenBack() {
    return step.source().equals("recovery");
  }

  /** A success that was never sent is a conflict, and settles no payment of ours. */
  public boolean settles() {
    return payment.state().isSettled() && payment.state() != step.from() && !isConflict();
  }

  public long entryMs() {
    return millisOf(entry);
  }

  public static long millisOf(String streamId) {
    return Long.parseLong(streamId.substring(0, streamId.indexOf('-')));
  }
}
