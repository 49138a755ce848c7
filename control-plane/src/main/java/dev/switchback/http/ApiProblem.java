package dev.switchback.http;

/** Thrown by a handler to answer with {@code application/problem+json}. */
public final class ApiProblem extends RuntimeException {
  private final int status;

  public ApiProblem(int status, String detail) {
    super(detail);
    this.status = status;
  }

  public int status() {
    return status;
  }
}
