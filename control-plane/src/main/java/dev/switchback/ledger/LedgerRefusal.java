package dev.switchback.ledger;

import dev.switchback.Refusal;

/** A well-formed request that the books do not allow. Nothing has moved. */
public final class LedgerRefusal extends Refusal {
  public enum Reason {
    NOT_FOUND(404),
    ALREADY_EXISTS(409),
    KEY_REUSED(422),
    MIXED_CURRENCIES(422),
    FUNDS_SHORT(422),
    OVERFLOW(422);

    private final int status;

    Reason(int status) {
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  private final Reason reason;

  public LedgerRefusal(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
