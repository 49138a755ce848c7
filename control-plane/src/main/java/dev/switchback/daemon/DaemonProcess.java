package dev.switchback.daemon;

import dev.switchback.process.Foreground;
import dev.switchback.process.Listening;
import dev.switchback.process.ReloadEndpoint;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The daemon as the main job of this process. */
public final class DaemonProcess {
  public static final String PART = "daemon";

  private static final Logger LOG = LoggerFactory.getLogger(DaemonProcess.class);

  private DaemonProcess() {}

  public static void start(Foreground foreground, Config config) {
    Listening.requireFree(config, "admin.listen", config.admin().listen());
    ReloadEndpoint control = ReloadEndpoint.claim(config.dataDir(), PART);
    foreground.onStop(control::close);
    Daemon daemon = Daemon.start(config);
    foreground.onStop(daemon::close);
    control.onReload(
        source -> {
          Config next = Reloads.next(config, source);
          daemon.check(next);
          CaFiles.requireUsable(next);
          return () -> {
            daemon.reconfigure(next);
            LOG.info("the daemon reloaded {}", source);
          };
        });
    LOG.info("the daemon listens at http://{}", config.admin().listen());
  }
}
