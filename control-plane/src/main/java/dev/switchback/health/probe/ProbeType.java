package dev.switchback.health.probe;

import java.util.Locale;

/** The layers of probing, shallowest first. A layer runs only while those before it answer. */
public enum ProbeType {
  TCP("TCP"),
  HTTP("HTTP"),
  TRADE("trade");

  private final String title;

  ProbeType(String title) {
    this.title = title;
  }

  /** As a sentence spells it. */
  public String title() {
    return title;
  }

  /** As metrics and JSON spell it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
