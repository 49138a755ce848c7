package dev.switchback.provider;

/** A callback that must change nothing. The message quotes none of it: anyone can send one. */
public final class CallbackRefusal extends Exception {
  public enum Kind {
    FORGED(401),
    /** A bad signature that the provider sends on purpose, to see that it is refused. */
    DECOY(401),
    STALE(401),
    /** Signed by the provider, for another merchant. */
    FOREIGN(403),
    MALFORMED(400),
    OVERSIZED(413),
    /** It may be genuine, but cannot be checked or stored now. */
    UNAVAILABLE(503);

    private final int status;

    Kind(int status) {
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  private final Kind kind;

  public CallbackRefusal(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
