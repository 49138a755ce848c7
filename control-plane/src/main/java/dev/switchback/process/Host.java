package dev.switchback.process;

import dev.switchback.files.PrivateFiles;
import java.nio.file.Path;

/** The machine that this process runs on. */
public final class Host {
  private Host() {}

  /** Read from the kernel: the JDK would ask DNS, which can stall during an incident. */
  public static String name() {
    return PrivateFiles.read(Path.of("/proc/sys/kernel/hostname"));
  }
}
