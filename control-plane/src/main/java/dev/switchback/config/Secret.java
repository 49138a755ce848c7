package dev.switchback.config;

import com.fasterxml.jackson.annotation.JsonValue;

/** Text that stays hidden in logs, messages and JSON unless it is asked for by name. */
public record Secret(String reveal) {
  @JsonValue
  @Override
  public String toString() {
    return "(hidden)";
  }
}
