package dev.switchback.config;

/** Where the daemon sends pages. */
public record PagingConfig() {
  static PagingConfig read(Section paging) {
    return new PagingConfig();
  }
}
