package dev.switchback;

import java.util.concurrent.ThreadFactory;

/** Threads that do not keep the process alive. */
public final class Background {
  private Background() {}

  public static ThreadFactory threads(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  public static void start(String name, Runnable task) {
    threads(name).newThread(task).start();
  }
}
