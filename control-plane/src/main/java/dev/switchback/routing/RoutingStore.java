package dev.switchback.routing;

import java.util.Map;

/** The routing table that all nodes share. Every call throws while its store is unavailable. */
public interface RoutingStore {
  RoutingState read();

  /** Confirms the table as fresh. Writes nothing and returns false when the term has ended. */
  boolean publish(long term, Map<String, Verdict> verdicts, Map<String, ChannelDetail> details);

  Status status();
}
