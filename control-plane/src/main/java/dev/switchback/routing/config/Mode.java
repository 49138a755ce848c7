package dev.switchback.routing.config;

/** Whether the gateway acts on its decisions, or only records them. */
public enum Mode {
  ENFORCE,
  OBSERVE
}
