package dev.switchback.config;

/** Where a channel's statements come from, and how they are laid out. */
public record StatementConfig() {
  static StatementConfig read(Section statement) {
    return new StatementConfig();
  }
}
