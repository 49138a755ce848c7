package dev.switchback.http;

/** What an admin token may do. Each scope includes those before it. */
public enum Scope {
  READ,
  OPERATE,
  MONEY;

  public boolean includes(Scope other) {
    return compareTo(other) >= 0;
  }
}
