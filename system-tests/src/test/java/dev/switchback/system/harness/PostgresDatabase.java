package dev.switchback.system.harness;

/** An empty database of one test's own, which that test can put out of reach. */
public record PostgresDatabase(PostgresServer server, String name) {
  public String url() {
    return server.url(name);
  }

  /** The section that points a {@link Stack} here. */
  public String yaml() {
    return "database: {url: \"%s\"}\n".formatted(url());
  }

  /** Breaks every connection and refuses new ones. */
  public void refuseConnections() {
    server.execute("ALTER DATABASE %s ALLOW_CONNECTIONS false".formatted(name));
    server.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '%s'"
            .formatted(name));
  }

  public void acceptConnections() {
    server.execute("ALTER DATABASE %s ALLOW_CONNECTIONS true".formatted(name));
  }
}
