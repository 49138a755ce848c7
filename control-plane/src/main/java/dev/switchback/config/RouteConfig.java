package dev.switchback.config;

import java.util.Set;

/** Which requests get which action and channels. */
public record RouteConfig() {
  static RouteConfig read(Section route, Set<String> channelNames) {
    return new RouteConfig();
  }
}
