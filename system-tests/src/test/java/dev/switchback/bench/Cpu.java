package dev.switchback.bench;

import java.time.Duration;
import java.util.stream.Stream;

/** Processor time, as the kernel counts it. */
public final class Cpu {
  private Cpu() {}

  /** User and system time of a process and its living children, such as nginx and its workers. */
  public static Duration of(long pid) {
    ProcessHandle process = ProcessHandle.of(pid).orElseThrow();
    return Stream.concat(Stream.of(process), process.children())
        .map(one -> one.info().totalCpuDuration().orElse(Duration.ZERO))
        .reduce(Duration.ZERO, Duration::plus);
  }
}
