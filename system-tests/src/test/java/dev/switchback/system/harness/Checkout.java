package dev.switchback.system.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The repository under test, and the jar that was built in it. */
public final class Checkout {
  private Checkout() {}

  public static Path root() {
    return Path.of("").toAbsolutePath().getParent();
  }

  public static List<String> switchback(String... arguments) {
    return java(root().resolve("control-plane/target/switchback.jar"), arguments);
  }

  public static List<String> java(Path jar, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // A short-lived JVM spends more on the optimising compiler than it gains.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-jar", jar.toString()));
    command.addAll(List.of(arguments));
    return command;
  }
}
