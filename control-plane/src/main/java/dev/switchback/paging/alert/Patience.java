package dev.switchback.paging.alert;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds each page back for its alert's {@link Alert#patience}. One thread shows it each sight. */
public final class Patience {
  private Map<String, Instant> heldSince = Map.of();

  public Sight of(Sight seen, Instant now) {
    Map<String, Instant> since = new HashMap<>();
    List<Page> firing = new ArrayList<>();
    Set<String> paused = new HashSet<>(seen.paused());
    for (Page page : seen.firing()) {
      Instant began = heldSince.getOrDefault(page.key(), now);
      began = began.isAfter(now) ? now : began;
      since.put(page.key(), began);
      if (now.isBefore(began.plus(page.alert().patience()))) {
        // The daemon before this one may have paged it, and it is not over.
        paused.add(page.key());
      } else {
        firing.add(page);
      }
    }
    Sight sight = new Sight(firing, seen.unsure(), paused);
    // An effect gets its time anew once its cause has ended, as a journal does to catch up.
    seen.firing().stream().filter(sight::isExplained).forEach(page -> since.remove(page.key()));
    heldSince = since;
    return sight;
  }
}
