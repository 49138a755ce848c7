package dev.switchback.sandbox.channel;

import dev.switchback.sandbox.keys.Hashes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Statements behind short-lived links. */
public final class Downloads {
  private static final int MAX_OFFERS = 16;

  private record Offer(String token, Instant expires, Reply file) {}

  private final Deque<Offer> offers = new ArrayDeque<>();
  private final Channel channel;
  private final Duration validity;

  public Downloads(Channel channel, Duration validity) {
    this.channel = channel;
    this.validity = validity;
  }

  /** Returns the token for the link. */
  public synchronized String offer(byte[] file) {
    if (offers.size() == MAX_OFFERS) {
      offers.removeFirst();
    }
    String token = Hashes.random();
    offers.addLast(new Offer(token, channel.now().plus(validity), reply(file, channel.faults())));
    return token;
  }

  public synchronized Optional<Reply> fetch(@Nullable String token) {
    return offers.stream()
        .filter(offer -> offer.token().equals(token) && channel.now().isBefore(offer.expires()))
        .map(Offer::file)
        .findFirst();
  }

  public static Reply reply(byte[] file, Faults faults) {
    int length = faults.strikes(Fault.CUT_STATEMENT) ? file.length / 2 : file.length;
    return Reply.of(200, "application/octet-stream", Arrays.copyOf(file, length));
  }
}
