package dev.switchback.config;

import java.util.List;
import java.util.Map;

/** A YAML value and its line. Scalars stay as typed, so {@code 007} and {@code no} are text. */
sealed interface Node {
  int line();

  record Blank(int line) implements Node {}

  record Scalar(int line, String text) implements Node {}

  record Sequence(int line, List<Node> items) implements Node {}

  record Mapping(int line, Map<String, Node> entries) implements Node {}
}
