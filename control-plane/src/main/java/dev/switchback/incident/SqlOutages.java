package dev.switchback.incident;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Reads the outages around some time, each of them whole. */
record SqlOutages(SqlEvents events, SqlRouteFaults faults) {
  List<Outage> around(Slice time) {
    Set<String> channels = new TreeSet<>(events.channels());
    faults.during(time).forEach(fault -> channels.add(fault.channel()));
    return channels.stream().flatMap(channel -> around(channel, time).stream()).toList();
  }

  /**
   * An outage may go on in one table where it ends in the other, so the time is widened to hold it.
   */
  private List<Outage> around(String channel, Slice time) {
    // The outage before bounds the search for an onset.
    Slice read = new Slice(time.fromMs() - Onset.FARTHEST.toMillis(), time.toMs());
    List<Outage> outages =
        Outages.joined(
            Outages.of(events.around(channel, read)),
            faults.during(read).stream().filter(one -> one.channel().equals(channel)).toList());
    long relapseMs = Outages.RELAPSE.toMillis();
    long fromMs = time.fromMs();
    long toMs = time.toMs();
    for (Outage outage : outages) {
      if (outage.fromMs() <= time.toMs() && outage.toMs() >= time.fromMs()) {
        fromMs = Math.min(fromMs, outage.fromMs() - relapseMs);
        toMs = Math.max(toMs, outage.isOpen() ? Outage.OPEN : outage.toMs() + relapseMs);
      }
    }
    Slice wider = new Slice(fromMs, toMs);
    return wider.equals(time) ? outages : around(channel, wider);
  }
}
