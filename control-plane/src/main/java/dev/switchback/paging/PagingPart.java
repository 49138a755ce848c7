package dev.switchback.paging;

import dev.switchback.http.BoundedHttp;
import dev.switchback.http.Routes;
import dev.switchback.paging.alert.Alert;
import dev.switchback.paging.alert.Sight;
import dev.switchback.paging.robot.Announcer;
import dev.switchback.paging.robot.Chat;
import dev.switchback.paging.robot.Memories;
import dev.switchback.paging.robot.Relay;
import dev.switchback.paging.robot.Robot;
import dev.switchback.paging.robot.RobotClient;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pages Alertmanager or, without one, the chat robots. Every daemon pages every Alertmanager, which
 * sees that they are one alert; only the {@link Speaker} pages robots. Each receiver and each store
 * has a loop of its own, so that a dead one holds up no other.
 */
public final class PagingPart implements DaemonPart {
  private static final Logger LOG = LoggerFactory.getLogger(PagingPart.class);
  private static final Duration LOOK_PAUSE = Duration.ofMillis(100);

  /** Feishu takes five messages in a second. */
  private static final Duration SEND_PAUSE = Duration.ofMillis(250);

  private static final Duration SHARE_PAUSE = Duration.ofMillis(500);

  private final Clock clock;
  private final Leadership leadership;
  private final LookoutPart lookout;
  private final PagingMetrics metrics;
  private final Memories memories = new Memories();
  private final Speaker speaker;
  private final Sharing withRedis;
  private final Sharing withDatabase;
  private final Loop looking = new Loop("paging", LOOK_PAUSE, this::look);
  private final Loop redisLoop = new Loop("pages in Redis", SHARE_PAUSE, this::shareInRedis);
  private final Loop databaseLoop = new Loop("pages in SQL", SHARE_PAUSE, this::shareInDatabase);

  /** Held while a message is on its way, which a reload neither breaks off nor repeats. */
  private final Map<String, Object> sending = new ConcurrentHashMap<>();

  private volatile PagingConfig config;
  private volatile Sight sight = Sight.NOTHING;
  private volatile Map<String, Relay> relays = Map.of();
  private volatile List<Announcer> announcers = List.of();
  private List<Loop> senders = List.of();

  public PagingPart(DaemonContext context, LookoutPart lookout, PagingConfig config) {
    clock = context.clock();
    leadership = context.leadership();
    this.lookout = lookout;
    this.config = config;
    metrics = new PagingMetrics(context.metrics(), lookout);
    context.metrics().register(metrics);
    speaker = new Speaker(new SqlFloor(context.database(), context.id(), clock), System::nanoTime);
    withRedis = new Sharing(memories, new RedisMemoryStore(context.redis()), clock);
    withDatabase = new Sharing(memories, new SqlMemoryStore(context.database()), clock);
    connect(config);
  }

  @Override
  public void addRoutes(Routes routes) {
    new PagingRoutes(() -> relays, () -> sight).addTo(routes);
  }

  @Override
  public synchronized void start() {
    List.of(looking, redisLoop, databaseLoop).forEach(Loop::start);
    senders.forEach(Loop::start);
  }

  public synchronized void reconfigure(PagingConfig next) {
    List<Loop> old = senders;
    connect(next);
    senders.forEach(Loop::start);
    old.forEach(Loop::close);
  }

  private void connect(PagingConfig next) {
    Map<String, Relay> newRelays = new HashMap<>();
    List<Announcer> newAnnouncers = new ArrayList<>();
    List<Loop> loops = new ArrayList<>();
    if (!next.isEmpty()) {
      BoundedHttp http = new BoundedHttp(next.caFile());
      next.alertmanagers()
          .forEach(url -> loops.add(page(new AlertmanagerClient(http, url, next.labels()), url)));
      for (Robot robot : next.robots()) {
        Chat chat = chat(new RobotClient(robot, http));
        newRelays.put(robot.name(), new Relay(chat, clock));
        if (next.pagesRobots()) {
          Announcer announcer = new Announcer(chat, memories, clock);
          newAnnouncers.add(announcer);
          loops.add(new Loop("paging " + robot.name(), SEND_PAUSE, () -> speak(announcer, robot)));
        }
      }
    }
    config = next;
    relays = newRelays;
    announcers = newAnnouncers;
    senders = loops;
  }

  private Loop page(AlertmanagerClient client, URI url) {
    return new Loop(
        "paging " + url.getHost(), SEND_PAUSE, () -> client.update(sight, clock.instant()));
  }

  private Chat chat(RobotClient client) {
    return new Chat(
        client.robot(),
        text -> client.send(text, clock.instant()),
        memories,
        clock,
        metrics.counterOf(client.robot().name()));
  }

  private void look() {
    if (config.isEmpty()) {
      speaker.play(Speaker.Role.LISTENER);
      return;
    }
    Sight seen = lookout.look();
    sight = seen;
    if (speaker.play(role(seen))) {
      shareNow();
    }
    if (speaker.speaks()) {
      announcers.forEach(announcer -> announcer.see(seen));
    }
  }

  private Speaker.Role role(Sight seen) {
    if (!config.pagesRobots()) {
      return Speaker.Role.LISTENER;
    }
    if (seen.firing().stream().anyMatch(page -> page.alert() == Alert.REDIS_DOWN)) {
      return Speaker.Role.WITHOUT_REDIS;
    }
    return leadership.isLeader() ? Speaker.Role.LEADER : Speaker.Role.LISTENER;
  }

  private void speak(Announcer announcer, Robot robot) {
    synchronized (sending.computeIfAbsent(robot.name(), name -> new Object())) {
      if (announcers.contains(announcer) && speaker.speaks() && announcer.speak(sight)) {
        shareNow();
      }
    }
  }

  private void shareNow() {
    redisLoop.wake();
    databaseLoop.wake();
  }

  private void shareInRedis() {
    if (!config.robots().isEmpty()) {
      speaker.roundWithRedis(withRedis::exchange);
    }
  }

  private void shareInDatabase() {
    if (!config.robots().isEmpty()) {
      speaker.roundWithDatabase(withDatabase::exchange);
    }
  }

  @Override
  public synchronized void close() {
    looking.close();
    senders.forEach(Loop::close);
    handOver(redisLoop, withRedis);
    handOver(databaseLoop, withDatabase);
  }

  /** The next speaker would repeat a last message that was not stored. */
  private void handOver(Loop loop, Sharing sharing) {
    boolean works = loop.failure().isEmpty();
    loop.close();
    try {
      if (works && speaker.speaks()) {
        sharing.exchange();
      }
    } catch (RuntimeException e) {
      LOG.debug("the last pages are not stored", e);
    }
  }
}
