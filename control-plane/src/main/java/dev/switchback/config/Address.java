package dev.switchback.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and port. The host holds nothing that could mean more inside nginx.conf or a URL. */
public record Address(String host, int port) {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:([A-Za-z0-9][A-Za-z0-9._-]*)|\\[([0-9A-Fa-f:.]+)]):(\\d{1,5})");

  public static Address parse(String text) {
    Matcher match = HOST_AND_PORT.matcher(text);
    int port = match.matches() ? Integer.parseInt(match.group(3)) : 0;
    if (port < 1 || port > 65535) {
      throw Values.expected("host:port with a port from 1 to 65535, such as 127.0.0.1:8080", text);
    }
    return new Address(match.group(1) != null ? match.group(1) : match.group(2), port);
  }

  /** Where a program on the same machine reaches a server that listens here. */
  public Address reachable() {
    return switch (host) {
      case "0.0.0.0" -> new Address("127.0.0.1", port);
      case "::" -> new Address("::1", port);
      default -> this;
    };
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
